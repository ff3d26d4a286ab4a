import { Button } from "@mantine/core";
import { Link } from "react-router";
import { paths } from "../paths";

export function AddSource() {
  return (
    <Button component={Link} to={paths.sources}>
      Add a source
    </Button>
  );
}
