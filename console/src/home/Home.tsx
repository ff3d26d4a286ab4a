import { Button, Grid, Paper } from "@mantine/core";
import { Link, Navigate } from "react-router";
import * as api from "../api/generated";
import { useLoad } from "../api/useLoad";
import { usePages } from "../api/usePages";
import { useFeed } from "../api/useStream";
import { Empty } from "../parts/Empty";
import { Page } from "../parts/Page";
import { paths } from "../paths";
import { useWorkspace } from "../shell/workspace";
import { Briefing } from "./Briefing";
import { Charts } from "./Charts";
import { Signals } from "./Signals";

export default function Home() {
  const { navigation, can, reload } = useWorkspace();
  const charts = useLoad(api.HomeChartsDocument, {});
  const briefing = useLoad(api.HomeBriefingDocument, {});
  const signals = usePages(api.LatestSignalsDocument, {});
  // All follow the signals, so that they never disagree.
  useFeed(api.SignalActivityDocument, signals.data?.signals.feedCursor, () => {
    for (const load of [charts, briefing, signals]) load.reload();
    if (isEmpty) reload();
  });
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
    <Page title="Home">
      {isEmpty ? (
        <Paper>
          <Empty title="Spine knows nothing yet" action={can("IMPORT") && addData}>
            {navigation.modules[0]?.density?.advice}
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
