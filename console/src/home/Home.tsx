import { Button, Grid, Paper } from "@mantine/core";
import { Link, Navigate } from "react-router";
import { Empty } from "../parts/Empty";
import { Page } from "../parts/Page";
import { paths } from "../paths";
import { useWorkspace } from "../shell/workspace";
import { Briefing } from "./Briefing";
import { Charts } from "./Charts";
import { Signals } from "./Signals";

export default function Home() {
  const { navigation, viewer, can } = useWorkspace();
  const isEmpty = navigation.modules.every(({ density }) => density?.level === "EMPTY");
  if (isEmpty && navigation.places.includes("ONBOARDING")) {
    return <Navigate to={paths.onboarding} replace />;
  }
  const addData = (
    <Button component={Link} to={paths.sources}>
      Add a source
    </Button>
  );
  return (
    <Page title="Home" subtitle={viewer.tenant.name}>
      {isEmpty ? (
        <Paper>
          <Empty title="Spine knows nothing yet" action={can("IMPORT") && addData}>
            {navigation.modules[0]?.density?.advice}
          </Empty>
        </Paper>
      ) : (
        <Charts />
      )}
      <Grid>
        <Grid.Col span={{ base: 12, lg: 7 }}>
          <Briefing />
        </Grid.Col>
        <Grid.Col span={{ base: 12, lg: 5 }}>
          <Signals />
        </Grid.Col>
      </Grid>
    </Page>
  );
}
