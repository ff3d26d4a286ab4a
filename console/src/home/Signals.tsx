import { Text } from "@mantine/core";
import type { LatestSignalsQuery } from "../api/generated";
import type { Pages } from "../api/usePages";
import { number } from "../format";
import { Empty } from "../parts/Empty";
import { Loaded } from "../parts/Loaded";
import { Pager } from "../parts/Pager";
import { Panel } from "../parts/Panel";
import { SignalRow } from "../parts/SignalRow";

export function Signals({ load }: { load: Pages<LatestSignalsQuery> }) {
  const open = load.data && (
    <Text size="xs" c="dimmed" role="status">
      {number(load.data.signals.totalCount)} open, updated live
    </Text>
  );
  return (
    <Panel title="Signals" aside={open}>
      <Loaded load={load}>
        {({ signals: { nodes, pageInfo } }) => (
          <>
            <div className="rows">
              {nodes.map((signal) => (
                <SignalRow key={signal.id} signal={signal} />
              ))}
            </div>
            {!nodes.length && (
              <Empty title="No open signals">New ones appear here as they open.</Empty>
            )}
            <Pager turning={load.turning} pageInfo={pageInfo} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
