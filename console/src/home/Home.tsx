import { Grid, Paper } from "@mantine/core";
import { Navigate } from "react-router";
import * as api from "../api/generated";
import { useLoad } from "../api/useLoad";
import { usePages } from "../api/usePages";
import { useFeed } from "../api/useStream";
import { AddSource } from "../parts/AddSource";
import { Empty } from "../parts/Empty";
import { Page } from "../parts/Page";
import { paths } from "../paths";
import { isEmpty, useWorkspace } from "../shell/workspace";
import { Briefing } from "./Briefing";
import { Charts } from "./Charts";
import { Signals } from "./Signals";

export default function Home() {
  const { navigation, modules, can, reload } = useWorkspace();
  const charts = useLoad(api.HomeChartsDocument, {});
  const briefing = useLoad(api.HomeBriefingDocument, {});
  const signals = usePages(api.LatestSignalsDocument, {});
  // All follow the signals, so that they never disagree.
  useFeed(api.SignalActivityDocument, signals.data?.signals.feedCursor, () => {
    for (const load of [charts, briefing, signals]) load.reload();
    if (hasNoRecords) reload();
  });
  const hasNoRecords = modules.every(isEmpty);
  if (hasNoRecords && navigation.places.includes("ONBOARDING")) {
    return <Navigate to={paths.onboarding} replace />;
  }
  return (
    <Page title="Home">
      {hasNoRecords ? (
        <Paper>
          <Empty title="Spine knows nothing yet" action={can("IMPORT") && <AddSource />}>
            {modules[0]?.density?.advice}
          </Empty>
        </Paper>
      ) : (
        <Charts load={charts} />
      )}
      <Grid>
        <Grid.Col span={{ base: 12, lg: 7 }}>
          <Briefing load={briefing} />
        </Grid.Col>
        <Grid.Col span={{ base: 12, lg: 5 }}>
          <Signals load={signals} />
        </Grid.Col>
      </Grid>
    </Page>
  );
}
