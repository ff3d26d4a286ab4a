import { Group, Pagination } from "@mantine/core";
import { useState } from "react";
import type { AcceptanceShownFragment, BaselineShownFragment } from "../../api/generated";
import { count, time } from "../../format";
import { EntityLink, PageLink } from "../../parts/Links";
import { SeverityBadge } from "../../parts/SeverityBadge";
import { paths } from "../../paths";
import { Customers } from "./Customers";
import { Fact, Facts, Section } from "./layout";

const PAGE_SIZE = 10;

/** A proposal to settle findings: a risk acceptance or a baseline change. */
export function Triage({
  proposal,
}: {
  proposal: AcceptanceShownFragment | BaselineShownFragment;
}) {
  const [page, setPage] = useState(1);
  const { findings } = proposal;
  // A workload and its path can each have a finding that says the same.
  const told = [...new Map(findings.map((one) => [one.explanation, one])).values()];
  return (
    <>
      <Facts>
        {"until" in proposal ? (
          <Fact name="Accepted until">{time(proposal.until)}</Fact>
        ) : (
          <Fact name="New baseline">
            <EntityLink entity={proposal.entity} underline="always" />, as it was when this was
            proposed
          </Fact>
        )}
        <Fact name="Reason">{proposal.reason}</Fact>
      </Facts>
      <Section title={`It settles ${count(findings.length, "finding")}`}>
        {told.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map((finding) => (
          <Group key={finding.findingId} gap="xs" wrap="nowrap" align="flex-start" fz="sm">
            <SeverityBadge severity={finding.severity} />
            <PageLink to={paths.finding(finding.findingId)} c="inherit">
              {finding.explanation}
            </PageLink>
          </Group>
        ))}
        <Pagination
          size="sm"
          total={Math.ceil(told.length / PAGE_SIZE)}
          value={page}
          onChange={setPage}
          withControls={false}
          hideWithOnePage
        />
      </Section>
      <Customers exposure={proposal.exposure} />
    </>
  );
}
