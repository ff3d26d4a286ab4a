import { useSearchParams } from "react-router";
import { SyncHistoryDocument } from "../api/generated";
import { usePages } from "../api/usePages";
import { Page } from "../parts/Page";
import { useWorkspace } from "../shell/workspace";
import { Connectors } from "./connectors/Connectors";
import { AddFiles } from "./files/AddFiles";
import { Quarantine } from "./quarantine/Quarantine";
import { History } from "./syncs/History";

export default function Sources() {
  const { can } = useWorkspace();
  const source = useSearchParams()[0].get("source");
  const history = usePages(SyncHistoryDocument, { source });
  const version = history.data?.syncs.nodes.map(({ finishedAt }) => finishedAt).join();
  return (
    <Page title="Sources" subtitle="Where Spine’s records come from">
      {!source && (
        <>
          {can("IMPORT") && <AddFiles onImported={history.reload} />}
          <Connectors version={version} />
          <Quarantine version={version} />
        </>
      )}
      <History load={history} source={source} />
    </Page>
  );
}
