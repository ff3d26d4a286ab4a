import { NativeSelect } from "@mantine/core";
import { SyncChangesDocument } from "../../api/generated";
import { usePages } from "../../api/usePages";
import { label, number } from "../../format";
import { Empty } from "../../parts/Empty";
import { EntityLink } from "../../parts/Links";
import { Loaded } from "../../parts/Loaded";
import { Pager } from "../../parts/Pager";
import { Panel } from "../../parts/Panel";
import { useAddress } from "../../parts/useAddress";
import { ChangeRow } from "../ChangeRow";

const KINDS = ["CREATED", "UPDATED", "RESTORED", "REMOVED"] as const;

export function Changes({ syncId }: { syncId: string }) {
  const [params, set] = useAddress();
  const change = KINDS.find((kind) => kind === params.get("change"));
  const load = usePages(SyncChangesDocument, { id: syncId, change });
  const total = load.data?.sync?.changes.totalCount;
  const filter = (
    <NativeSelect
      size="xs"
      aria-label="Kind of change"
      value={change ?? ""}
      data={[
        { value: "", label: "Every change" },
        ...KINDS.map((value) => ({ value, label: label(value) })),
      ]}
      onChange={({ target: { value } }) => set("change", value)}
    />
  );
  return (
    <Panel title={`What it changed${total ? ` (${number(total)})` : ""}`} aside={filter}>
      <Loaded load={load}>
        {({ sync }) =>
          sync?.changes.nodes.length ? (
            <>
              <div className="rows">
                {sync.changes.nodes.map(({ change, entity, fieldChanges }) => (
                  <ChangeRow
                    key={`${entity.id} ${change}`}
                    change={change}
                    type={entity.type}
                    fields={fieldChanges}
                  >
                    <EntityLink entity={entity} />
                  </ChangeRow>
                ))}
              </div>
              <Pager turning={load.turning} pageInfo={sync.changes.pageInfo} />
            </>
          ) : (
            <Empty title={`No record was ${change?.toLowerCase() ?? "changed"}`} />
          )
        }
      </Loaded>
    </Panel>
  );
}
