import { Tabs, Text } from "@mantine/core";
import { RecordPageDocument, type TypeShapeFragment } from "../../api/generated";
import { usePages } from "../../api/usePages";
import { number } from "../../format";
import { PageLink } from "../../parts/Links";
import { Loaded } from "../../parts/Loaded";
import { Pager } from "../../parts/Pager";
import { Panel } from "../../parts/Panel";
import { useAddress } from "../../parts/useAddress";
import { columnsFor, RecordTable } from "../RecordTable";
import { type Sections, useListPath } from "./useOverview";

const MOST_COLUMNS = 3;

export function Related({ overview: { entity, relatedCounts }, asOf }: Sections) {
  const [params, set] = useAddress();
  const listPath = useListPath();
  const counts = relatedCounts.toSorted((one, other) => other.count - one.count);
  const chosen = counts.find(({ definition }) => definition.name === params.get("related"));
  const type = (chosen ?? counts[0])?.definition;
  if (!type) return null;
  const list = !asOf && listPath(type.name);
  const aside = list && (
    <PageLink to={`${list}?${new URLSearchParams({ relatedTo: entity.id })}`} fz="xs">
      Filter and export
    </PageLink>
  );
  const choose = (related: string | null) => related && set("related", related);
  return (
    <Panel title="Related" aside={aside}>
      <Tabs value={type.name} onChange={choose}>
        <Tabs.List>
          {counts.map(({ count, definition: { name, pluralTitle } }) => (
            <Tabs.Tab key={name} value={name} px="xs">
              {pluralTitle}{" "}
              <Text span inherit c="dimmed">
                {number(count)}
              </Text>
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={type.name}>
          <Records key={type.name} type={type} relatedTo={entity.id} asOf={asOf} />
        </Tabs.Panel>
      </Tabs>
    </Panel>
  );
}

type Props = { type: TypeShapeFragment; relatedTo: string; asOf?: string };

function Records({ type, relatedTo, asOf }: Props) {
  const filter = { types: [type.name], relatedTo, asOf };
  const load = usePages(RecordPageDocument, { filter, first: 8 });
  // References are left out, since they mostly lead back here.
  const own = { ...type, columns: type.columns.filter(({ refersTo }) => !refersTo) };
  return (
    <Loaded load={load}>
      {({ entities: { nodes, pageInfo } }) => (
        <>
          <RecordTable
            title={type.pluralTitle}
            rows={nodes}
            columns={columnsFor(own, nodes, MOST_COLUMNS)}
          />
          <Pager turning={load.turning} pageInfo={pageInfo} />
        </>
      )}
    </Loaded>
  );
}
