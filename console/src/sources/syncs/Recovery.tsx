import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import {
  ReplaySyncDocument,
  RollBackSyncDocument,
  type SyncRowFragment,
} from "../../api/generated";
import { useChange } from "../../api/useChange";
import { Confirm } from "../Confirm";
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
        <Confirm
          title="Roll back this sync?"
          verb="Roll back"
          running={running}
          onConfirm={rollBack}
          onClose={asking.close}
        >
          What it created is removed, what it updated is put back, and what it removed is restored.
          Whatever has changed since is left alone. A rollback can itself be rolled back.
          {sync.load && " Pause the connector first, or its next sync brings the same again."}
        </Confirm>
      )}
    </>
  );
}

export function Replay({ id }: { id: string }) {
  const { run, running } = useChange(ReplaySyncDocument);
  const watch = useWatch();
  return (
    <Button loading={running} onClick={async () => watch((await run({ id }))?.sync)}>
      Try again
    </Button>
  );
}
