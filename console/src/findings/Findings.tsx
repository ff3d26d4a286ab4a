import { Paper, Text } from "@mantine/core";
import type { ReactNode } from "react";
import * as api from "../api/generated";
import { useLoad } from "../api/useLoad";
import { type Pages, usePages } from "../api/usePages";
import { count, number } from "../format";
import { Empty } from "../parts/Empty";
import { Loaded } from "../parts/Loaded";
import { Page } from "../parts/Page";
import { Pager } from "../parts/Pager";
import { Panel } from "../parts/Panel";
import { useWorkspace } from "../shell/workspace";
import { FilterBar } from "./FilterBar";
import { FindingGroup } from "./FindingGroup";
import { NoFindings } from "./NoFindings";
import { FindingRow, GroupRow } from "./rows";
import { type Filters, STATUSES, useFilters } from "./useFilters";

export default function Findings() {
  const filters = useFilters();
  if (!useWorkspace().navigation.places.includes("FINDINGS")) {
    return (
      <Page title="Findings">
        <Paper>
          <Empty title="Findings are hidden from you">
            They are for members who see the whole access graph.
          </Empty>
        </Paper>
      </Page>
    );
  }
  return filters.group ? (
    <FindingGroup key={filters.group} id={filters.group} filters={filters} />
  ) : (
    <Ranking filters={filters} />
  );
}

function Ranking({ filters }: { filters: Filters }) {
  const rules = useLoad(api.FindingRuleTitlesDocument, {}).data?.findingRules ?? [];
  const blind = rules.filter((rule) => rule.notEvaluableCount);
  return (
    <Page title="Findings" subtitle="What automations can reach, and who answers for them.">
      <FilterBar filters={filters} rules={rules} />
      {filters.status === "active" ? (
        <Groups filters={filters} />
      ) : (
        <Settled key={filters.status} filters={filters} />
      )}
      {blind.length > 0 && (
        <Text size="xs" c="dimmed">
          Without usage logs, some rules cannot judge:{" "}
          {blind
            .map(
              (one) => `“${one.title}” for ${count(one.notEvaluableCount, "entity", "entities")}`,
            )
            .join("; ")}
          .
        </Text>
      )}
    </Page>
  );
}

const narrowing = ({ rule, severity }: Filters) => ({
  types: rule ? [rule] : undefined,
  minSeverity: severity,
});

type ListingProps<T> = {
  title: string;
  load: Pages<unknown>;
  list?: { nodes: T[]; totalCount: number; pageInfo: api.PagingFragment };
  filters: Filters;
  children: (item: T) => ReactNode;
};

function Listing<T>({ title, load, list, filters, children }: ListingProps<T>) {
  const total = !!list?.totalCount && (
    <Text size="xs" c="dimmed" role="status">
      {number(list.totalCount)} in all
    </Text>
  );
  return (
    <Panel title={title} aside={total}>
      <Loaded load={load}>
        {() =>
          list && (
            <>
              <div className="rows">{list.nodes.map(children)}</div>
              {!list.nodes.length && <NoFindings filters={filters} />}
              <Pager turning={load.turning} pageInfo={list.pageInfo} />
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}

function Groups({ filters }: { filters: Filters }) {
  const filter = { ...narrowing(filters), includePlatformManaged: filters.withPlatform };
  const load = usePages(api.RankedGroupsDocument, { filter, orderBy: filters.orderBy });
  return (
    <Listing title="Root causes" load={load} list={load.data?.findingGroups} filters={filters}>
      {(group) => <GroupRow key={group.id} group={group} />}
    </Listing>
  );
}

/** What is resolved or dismissed counts in no group, so it is listed one by one. */
function Settled({ filters }: { filters: Filters }) {
  const status = STATUSES[filters.status];
  const platformManaged = filters.withPlatform ? undefined : false;
  const filter = { ...status.filter, ...narrowing(filters), platformManaged, withoutRepeats: true };
  const load = usePages(api.RankedFindingsDocument, { filter, orderBy: filters.orderBy });
  return (
    <Listing title={status.label} load={load} list={load.data?.findings} filters={filters}>
      {(finding) => <FindingRow key={finding.id} finding={finding} />}
    </Listing>
  );
}
