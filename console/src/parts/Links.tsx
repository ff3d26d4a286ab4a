import { Anchor, type AnchorProps } from "@mantine/core";
import type { ReactNode } from "react";
import { Link, type To } from "react-router";
import { paths } from "../paths";

export function PageLink(props: AnchorProps & { to: To; children: ReactNode }) {
  return <Anchor component={Link} inherit {...props} />;
}

export function EntityLink({
  entity,
  ...props
}: AnchorProps & { entity: { id: string; name: string } }) {
  return (
    <PageLink to={paths.entity(entity.id)} {...props}>
      {entity.name}
    </PageLink>
  );
}
