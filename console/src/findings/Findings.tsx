import { Paper, Text } from "@mantine/core";
import * as api from "../api/generated";
import { useLoad } from "../api/useLoad";
import { usePages } from "../api/usePages";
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

const total = (value?: number) =>
  value ? (
    <Text size="xs" c="dimmed" role="status">
      {number(value)} in all
    </Text>
  ) : null;

function Groups({ filters }: { filters: Filters }) {
  const filter = { ...narrowing(filters), includePlatformManaged: filters.withPlatform };
  const load = usePages(api.RankedGroupsDocument, { filter, orderBy: filters.orderBy });
  return (
    <Panel title="Root causes" aside={total(load.data?.findingGroups.totalCount)}>
      <Loaded load={load}>
        {({ findingGroups: { nodes, pageInfo } }) => (
          <>
            <div className="rows">
              {nodes.map((group) => (
                <GroupRow key={group.id} group={group} />
              ))}
            </div>
            {!nodes.length && <NoFindings filters={filters} />}
            <Pager turning={load.turning} pageInfo={pageInfo} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

/** What is resolved or dismissed counts in no group, so it is listed one by one. */
function Settled({ filters }: { filters: Filters }) {
  const status = STATUSES[filters.status];
  const platformManaged = filters.withPlatform ? undefined : false;
  const filter = { ...status.filter, ...narrowing(filters), platformManaged, withoutRepeats: true };
  const load = usePages(api.RankedFindingsDocument, { filter, orderBy: filters.orderBy });
  return (
    <Panel title={status.label} aside={total(load.data?.findings.totalCount)}>
      <Loaded load={load}>
        {({ findings: { nodes, pageInfo } }) => (
          <>
            <div className="rows">
              {nodes.map((finding) => (
                <FindingRow key={finding.id} finding={finding} />
              ))}
            </div>
            {!nodes.length && <NoFindings filters={filters} />}
            <Pager turning={load.turning} pageInfo={pageInfo} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
