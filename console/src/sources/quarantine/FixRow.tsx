import { SimpleGrid, Text, Textarea } from "@mantine/core";
import { useState, useTransition } from "react";
import { useNavigate } from "react-router";
import { useClient } from "urql";
import { sentence } from "../../api/errors";
import { type HeldRowFragment, ReplayRowDocument, SyncReportDocument } from "../../api/generated";
import { useChange } from "../../api/useChange";
import { announce } from "../../notify";
import { Dialog } from "../../parts/Dialog";
import { paths } from "../../paths";
import { useWorkspace } from "../../shell/workspace";
import { whenEnded } from "../syncs/progress";
import { placeOf } from "../wording";

/** A property of an access export may be a list or an object, which is edited as JSON. */
const asText = (value: unknown) =>
  typeof value === "object" && value ? JSON.stringify(value) : String(value ?? "");

function asBefore(text: string, before: unknown) {
  try {
    return typeof before === "string" ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

export function FixRow({ row, onClose }: { row: HeldRowFragment; onClose: () => void }) {
  const workspace = useWorkspace();
  const client = useClient();
  const navigate = useNavigate();
  const { run, problem } = useChange(ReplayRowDocument, { inline: true });
  const [corrections, setCorrections] = useState<Record<string, unknown>>({});
  const [isReplaying, start] = useTransition();

  /** A row that passes leaves the person here, for the next. Otherwise its new sync says why not. */
  async function replay() {
    const id = (await run({ id: row.id, values: corrections }))?.sync?.id;
    if (!id) return;
    await whenEnded(id);
    const sync = (await client.query(SyncReportDocument, { id })).data?.sync;
    workspace.reload();
    onClose();
    if (sync?.status === "COMPLETED" && !sync.metrics.recordsQuarantined) {
      announce(`Imported ${placeOf(row)}.`);
    } else navigate(paths.sync(id));
  }

  return (
    <Dialog
      size="lg"
      title={`Fix ${placeOf(row)}`}
      verb="Replay"
      running={isReplaying}
      problem={problem}
      onConfirm={() => start(replay)}
      onClose={onClose}
    >
      <Text size="sm">
        {sentence(row.message)} {row.advice}
      </Text>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs">
        {Object.entries(row.values as object).map(([column, value]) => (
          <Textarea
            key={column}
            label={column || "No header"}
            autosize
            maxRows={4}
            defaultValue={asText(value)}
            onChange={({ target }) =>
              setCorrections({ ...corrections, [column]: asBefore(target.value, value) })
            }
          />
        ))}
      </SimpleGrid>
    </Dialog>
  );
}
