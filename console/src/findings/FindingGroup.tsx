import { Group } from "@mantine/core";
import { OneFindingGroupDocument } from "../api/generated";
import { usePages } from "../api/usePages";
import { count } from "../format";
import { Empty } from "../parts/Empty";
import { EntityLink, PageLink } from "../parts/Links";
import { Loaded } from "../parts/Loaded";
import { NotFound } from "../parts/NotFound";
import { Page } from "../parts/Page";
import { Pager } from "../parts/Pager";
import { Panel } from "../parts/Panel";
import { SeverityBadge } from "../parts/SeverityBadge";
import { paths } from "../paths";
import { DownloadEvidence } from "./downloads";
import { StatusFilter } from "./FilterBar";
import { FindingRow } from "./rows";
import { Triage } from "./Triage";
import { type Filters, STATUSES } from "./useFilters";
import { useReloadWhile } from "./useReloadWhile";
import { customers } from "./wording";

export const allFindings = (
  <PageLink to={paths.findings} fz="sm" w="fit-content">
    Findings
  </PageLink>
);

export function FindingGroup({ id, filters }: { id: string; filters: Filters }) {
  const filter = { ...STATUSES[filters.status].filter, groupId: id, withoutRepeats: true };
  const load = usePages(OneFindingGroupDocument, { id, filter });
  useReloadWhile(!!load.data?.findings.nodes.some((one) => one.pendingTriage), load);
  return (
    <Loaded load={load}>
      {({ node: group, findings: { nodes, totalCount, pageInfo } }) => {
        if (group?.__typename !== "FindingGroup")
          return <NotFound what="group of findings" above={allFindings} />;
        const isActive = group.entityCount > 0;
        const canTriage = isActive || nodes.some((one) => one.status === "ACTIVE");
        const subtitle = (
          <Group gap="sm">
            {isActive ? <SeverityBadge severity={group.severity} /> : "Nothing in it is active."}
            {!!group.exposure?.accountCount && <span>{customers(group.exposure)}</span>}
            {group.cause && (
              <span>
                Root cause: <EntityLink entity={group.cause} underline="always" /> in{" "}
                {group.cause.sourceSystem}
              </span>
            )}
          </Group>
        );
        const actions = (
          <>
            {canTriage && <Triage id={id} onDone={load.reload} />}
            <DownloadEvidence id={id} />
          </>
        );
        return (
          <Page title={group.title} above={allFindings} subtitle={subtitle} actions={actions}>
            <Group>
              <StatusFilter filters={filters} />
            </Group>
            <Panel title={count(totalCount, "finding")}>
              <div className="rows">
                {nodes.map((finding) => (
                  <FindingRow key={finding.id} finding={finding} />
                ))}
              </div>
              {!nodes.length && <Empty title="None of its findings has this status" />}
              <Pager turning={load.turning} pageInfo={pageInfo} />
            </Panel>
          </Page>
        );
      }}
    </Loaded>
  );
}
