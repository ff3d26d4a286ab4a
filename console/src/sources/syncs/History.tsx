import { Group, Stack, Text } from "@mantine/core";
import type { SyncHistoryQuery, SyncRowFragment } from "../../api/generated";
import type { Pages } from "../../api/usePages";
import { Ago } from "../../parts/Ago";
import { Empty } from "../../parts/Empty";
import { PageLink } from "../../parts/Links";
import { Loaded } from "../../parts/Loaded";
import { Pager } from "../../parts/Pager";
import { Panel } from "../../parts/Panel";
import { paths } from "../../paths";
import { outcome, titleOf } from "../wording";
import { useProgress } from "./progress";
import { StatusBadge } from "./StatusBadge";

type Props = { load: Pages<SyncHistoryQuery>; source: string | null };

export function History({ load, source }: Props) {
  const showAll = source && (
    <PageLink to={paths.sources} fz="xs">
      Show every source
    </PageLink>
  );
  return (
    <Panel title={source ? `Sync history of ${source}` : "Sync history"} aside={showAll}>
      <Loaded load={load}>
        {({ syncs: { nodes, pageInfo } }) => (
          <>
            <div className="rows">
              {nodes.map((sync) => (
                <Row key={sync.id} sync={sync} onEnd={load.reload} />
              ))}
            </div>
            {!nodes.length && (
              <Empty title="No syncs yet">
                Each import is listed here, and can be rolled back.
              </Empty>
            )}
            <Pager turning={load.turning} pageInfo={pageInfo} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Row({ sync, onEnd }: { sync: SyncRowFragment; onEnd: () => void }) {
  const { status, lastError } = useProgress(sync, onEnd);
  const held = sync.metrics.circuitBreakerTriggered && "removals held for review";
  return (
    <Group wrap="nowrap" align="flex-start" gap="xs">
      <Stack gap={2} flex={1} miw={0} align="flex-start">
        <PageLink to={paths.sync(sync.id)} fz="sm" fw={500}>
          {titleOf(sync)}
        </PageLink>
        <Text size="xs" c="dimmed" lineClamp={2}>
          <Ago at={sync.submittedAt} />
          {[lastError ?? outcome(sync.metrics), held].filter(Boolean).map((part) => ` · ${part}`)}
        </Text>
      </Stack>
      <StatusBadge sync={sync} status={status} />
    </Group>
  );
}
