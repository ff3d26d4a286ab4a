import { Paper } from "@mantine/core";
import type { ReactNode } from "react";
import { Empty } from "./Empty";
import { Page } from "./Page";

/** Spine answers alike for what does not exist and for what is hidden. */
export function NoSuch({ what }: { what: string }) {
  return (
    <Paper>
      <Empty title={`There is no such ${what}`}>
        The address may be wrong, or it may be hidden from you.
      </Empty>
    </Paper>
  );
}

export function NotFound({ what, above }: { what: string; above?: ReactNode }) {
  return (
    <Page title="Not found" above={above}>
      <NoSuch what={what} />
    </Page>
  );
}
