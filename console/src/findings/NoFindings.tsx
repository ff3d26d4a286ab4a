import { JudgedEntitiesDocument } from "../api/generated";
import { useLoad } from "../api/useLoad";
import { AddSource } from "../parts/AddSource";
import { Empty } from "../parts/Empty";
import { Loaded } from "../parts/Loaded";
import { useWorkspace } from "../shell/workspace";
import type { Filters } from "./useFilters";

/** Having nothing to judge is not the same as finding nothing. */
export function NoFindings({ filters }: { filters: Filters }) {
  const { can } = useWorkspace();
  const load = useLoad(JudgedEntitiesDocument, {});
  return (
    <Loaded load={load}>
      {({ entities }) =>
        !entities.nodes.length ? (
          <Empty title="Spine has no access data yet" action={can("IMPORT") && <AddSource />}>
            Findings come from a Kubernetes, AWS or Entra export, or any other access graph.
          </Empty>
        ) : filters.status !== "active" || filters.rule || filters.severity ? (
          <Empty title="No findings match these filters" />
        ) : (
          <Empty title="No active findings">
            The rules have nothing open on the access that Spine knows of
            {filters.withPlatform ? "." : ", leaving aside what the platform manages."}
          </Empty>
        )
      }
    </Loaded>
  );
}
