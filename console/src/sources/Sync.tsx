import { Alert, Divider, Group, Paper, Stack } from "@mantine/core";
import { useParams } from "react-router";
import { sentence } from "../api/errors";
import { SyncReportDocument, type SyncReportQuery } from "../api/generated";
import { useLoad } from "../api/useLoad";
import { time } from "../format";
import { PageLink } from "../parts/Links";
import { Loaded } from "../parts/Loaded";
import { NotFound } from "../parts/NotFound";
import { Page } from "../parts/Page";
import { paths } from "../paths";
import { useWorkspace } from "../shell/workspace";
import { Figures } from "./Figures";
import { Quarantine } from "./quarantine/Quarantine";
import { Changes } from "./syncs/Changes";
import { Notices } from "./syncs/Notices";
import { useProgress } from "./syncs/progress";
import { Readings } from "./syncs/Readings";
import { Replay, RollBack } from "./syncs/Recovery";
import { Stages } from "./syncs/Stages";
import { StatusBadge } from "./syncs/StatusBadge";
import { Warnings } from "./Warnings";
import { outcome, titleOf } from "./wording";

const back = (
  <PageLink to={paths.sources} fz="sm" w="fit-content">
    Sources
  </PageLink>
);

export default function Sync() {
  const { id = "" } = useParams();
  return <OneSync key={id} id={id} />;
}

function OneSync({ id }: { id: string }) {
  const load = useLoad(SyncReportDocument, { id });
  if (load.data?.sync) return <Report sync={load.data.sync} reload={load.reload} />;
  return <Loaded load={load}>{() => <NotFound what="sync" above={back} />}</Loaded>;
}

type Props = { sync: NonNullable<SyncReportQuery["sync"]>; reload: () => void };

function Report({ sync, reload }: Props) {
  const { can } = useWorkspace();
  const live = useProgress(sync, reload);
  const subtitle = (
    <Group gap="sm" style={{ rowGap: 4 }}>
      <span role="status">
        <StatusBadge sync={sync} status={live.status} />
      </span>
      {time(sync.submittedAt)}
      {sync.originId && <PageLink to={paths.sync(sync.originId)}>The original sync</PageLink>}
      <PageLink to={paths.syncsOf(sync.connectorId)}>This source’s history</PageLink>
    </Group>
  );
  const actions = can("OPERATE") && (
    <>
      {sync.canBeRolledBack && <RollBack sync={sync} />}
      {sync.status === "FAILED" && <Replay sync={sync} />}
    </>
  );
  const isApplied = sync.status.startsWith("COMPLETED") || sync.canBeRolledBack;
  return (
    <Page title={titleOf(sync)} above={back} subtitle={subtitle} actions={actions}>
      {live.lastError && (
        <Alert
          color={live.finishedAt ? "red" : "yellow"}
          title={live.finishedAt ? undefined : "Spine is trying again"}
        >
          {sentence(live.lastError)}
        </Alert>
      )}
      <Notices sync={sync} />
      <Paper p="md">
        <Stack>
          <Stages sync={live} />
          {isApplied && outcome(sync.metrics) && (
            <>
              <Divider />
              <Figures counts={sync.metrics} />
            </>
          )}
        </Stack>
      </Paper>
      <Warnings {...sync} />
      {isApplied && (
        <>
          <Quarantine syncId={sync.id} />
          <Changes syncId={sync.id} />
          <Readings readings={sync.readings} />
        </>
      )}
    </Page>
  );
}
