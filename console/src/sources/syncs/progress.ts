import { useState } from "react";
import { useNavigate } from "react-router";
import { FollowSyncDocument, type SyncStateFragment } from "../../api/generated";
import { subscribe } from "../../api/socket";
import { useStream } from "../../api/useStream";
import { paths } from "../../paths";
import { useWorkspace } from "../../shell/workspace";

/** A sync as it moves on. `onEnd` should read it again, for all that it did. */
export function useProgress(sync: SyncStateFragment, onEnd: () => void) {
  const [live, setLive] = useState<SyncStateFragment>();
  useStream(
    FollowSyncDocument,
    sync.finishedAt ? undefined : { id: sync.id },
    ({ syncProgress }) => {
      if (syncProgress.finishedAt) onEnd();
      else setLive(syncProgress);
    },
  );
  return sync.finishedAt ? sync : (live ?? sync);
}

/** It outlasts the page that asked. A broken connection ends the wait early. */
export const whenEnded = (id: string) =>
  new Promise((onEnd) => subscribe(FollowSyncDocument, { id }, { onData() {}, onEnd }));

/** Shows a sync that has just been started, and brings the menu up to date when it ends. */
export function useWatch() {
  const { reload } = useWorkspace();
  const navigate = useNavigate();
  return (sync?: { id: string } | null) => {
    if (!sync) return;
    whenEnded(sync.id).then(reload);
    navigate(paths.sync(sync.id));
  };
}
