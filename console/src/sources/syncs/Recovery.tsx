import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import {
  ReplaySyncDocument,
  RollBackSyncDocument,
  SyncConnectorNowDocument,
  type SyncRowFragment,
} from "../../api/generated";
import { useChange } from "../../api/useChange";
import { Dialog } from "../../parts/Dialog";
import { useWatch } from "./progress";

export function RollBack({ sync }: { sync: SyncRowFragment }) {
  const [isAsking, asking] = useDisclosure();
  const { run, running } = useChange(RollBackSyncDocument);
  const watch = useWatch();
  async function rollBack() {
    const result = await run({ id: sync.id });
    asking.close();
    watch(result?.sync);
  }
  return (
    <>
      <Button variant="default" onClick={asking.open}>
        Roll back
      </Button>
      {isAsking && (
        <Dialog
          destroys
          focus="cancel"
          title="Roll back this sync?"
          verb="Roll back"
          running={running}
          onConfirm={rollBack}
          onClose={asking.close}
        >
          What it created is removed, what it updated is put back, and what it removed is restored.
          Whatever has changed since is left alone. A rollback can itself be rolled back.
          {sync.load && " Pause the connector first, or its next sync brings the same again."}
        </Dialog>
      )}
    </>
  );
}

/** A load that did not get its last page has nothing to replay, so its connector fetches anew. */
export function Replay({ sync }: { sync: SyncRowFragment }) {
  const isCutShort = sync.load && !sync.load.fetchedAt;
  const { run, running } = useChange(isCutShort ? SyncConnectorNowDocument : ReplaySyncDocument);
  const watch = useWatch();
  const id = isCutShort ? sync.connectorId : sync.id;
  return (
    <Button loading={running} onClick={async () => watch((await run({ id }))?.sync)}>
      Try again
    </Button>
  );
}
