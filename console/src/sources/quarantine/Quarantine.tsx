import { Button, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { sentence } from "../../api/errors";
import {
  DiscardRowDocument,
  type HeldRowFragment,
  QuarantinedRowsDocument,
} from "../../api/generated";
import { download } from "../../api/http";
import { useChange } from "../../api/useChange";
import { usePages } from "../../api/usePages";
import { number } from "../../format";
import { complain } from "../../notify";
import { Loaded } from "../../parts/Loaded";
import { Pager } from "../../parts/Pager";
import { Panel } from "../../parts/Panel";
import { useWorkspace } from "../../shell/workspace";
import { spelt } from "../../values";
import { useReloadOn } from "../useReloadOn";
import { placeOf } from "../wording";
import { FixRow } from "./FixRow";

/** The rows that still need someone: one sync's, or all. It is left out if there are none. */
export function Quarantine({ syncId, version }: { syncId?: string; version?: string }) {
  const load = usePages(QuarantinedRowsDocument, { syncId });
  const [fixing, setFixing] = useState<HeldRowFragment>();
  useReloadOn(version, load.reload);
  const total = load.data?.quarantine.totalCount;
  if (!total && !load.error && !fixing) return null;
  const route = syncId && `api/v1/syncs/${encodeURIComponent(syncId)}/rejected.csv`;
  const aside = route && load.data?.quarantine.nodes.some(({ file }) => file) && (
    <Button
      size="xs"
      variant="default"
      onClick={() => download(route, "rejected.csv").catch(complain)}
    >
      Download as CSV
    </Button>
  );
  function close() {
    setFixing(undefined);
    load.reload();
  }
  return (
    <Panel title={`Quarantined rows${total ? ` (${number(total)})` : ""}`} aside={aside}>
      <Loaded load={load}>
        {({ quarantine: { nodes, pageInfo } }) => (
          <>
            <div className="rows">
              {nodes.map((row) => (
                <Row key={row.id} row={row} onFix={() => setFixing(row)} />
              ))}
            </div>
            <Pager turning={load.turning} pageInfo={pageInfo} />
          </>
        )}
      </Loaded>
      {fixing && <FixRow row={fixing} onClose={close} />}
    </Panel>
  );
}

function Row({ row, onFix }: { row: HeldRowFragment; onFix: () => void }) {
  const { can } = useWorkspace();
  const discard = useChange(DiscardRowDocument);
  const place = placeOf(row);
  return (
    <Group gap="xs">
      <Stack gap={2} flex="1 1 16rem" miw={0}>
        <Text size="sm" fw={500}>
          {place}
        </Text>
        <Text size="sm">{sentence(row.message)}</Text>
        <Text size="xs" c="dimmed" lineClamp={1}>
          {Object.values(row.values as object)
            .filter(Boolean)
            .map(spelt)
            .join(" · ")}
        </Text>
      </Stack>
      {can("IMPORT") && (
        <Group gap="xs">
          <Button size="xs" variant="default" aria-label={`Fix ${place}`} onClick={onFix}>
            Fix
          </Button>
          <Button
            size="xs"
            variant="subtle"
            aria-label={`Discard ${place}`}
            loading={discard.running}
            onClick={() => discard.run({ id: row.id })}
          >
            Discard
          </Button>
        </Group>
      )}
    </Group>
  );
}
