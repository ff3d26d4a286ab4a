import { Box, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { FindingPastFragment, FindingResolution } from "../api/generated";
import { count, date, label } from "../format";
import { Ago } from "../parts/Ago";
import { PageLink } from "../parts/Links";
import { Panel } from "../parts/Panel";
import { paths } from "../paths";
import { TRIAGE } from "./wording";

type Moment = { at: string; what: ReactNode; note?: string | null };

const ENDINGS: Record<FindingResolution, string> = {
  CONDITION_CLEARED: "The rule no longer fires.",
  SUBJECT_REMOVED: "Its subject, or its access, is gone.",
  RULE_DISABLED: "The rule was switched off. The condition may remain.",
  JUDGED_ELSEWHERE: "The identity is now judged through whatever uses it.",
};

function* momentsOf({ intervals, decisions, proposals }: FindingPastFragment): Generator<Moment> {
  for (const [spell, { openedAt, closedAt, resolution }] of intervals.entries()) {
    yield { at: openedAt, what: spell ? "Found again" : "Found" };
    if (closedAt) yield { at: closedAt, what: "Resolved", note: resolution && ENDINGS[resolution] };
  }
  for (const { triage, decidedAt, expiresAt, decider, proposer, comment } of decisions) {
    const by = decider ? ` by ${decider.name}` : "";
    const until = expiresAt ? ` until ${date(expiresAt)}` : "";
    const asked = proposer ? `, as ${proposer.name} proposed` : "";
    const what = triage === "FALSE_POSITIVE" ? "Marked as a false positive" : TRIAGE[triage];
    yield { at: decidedAt, what: what + until + by + asked, note: comment };
  }
  for (const { id, title, state, createdAt } of proposals.nodes) {
    const what = <PageLink to={paths.inboxItem(id)}>{title}</PageLink>;
    yield { at: createdAt, what, note: label(state) };
  }
}

export function History({ finding }: { finding: FindingPastFragment }) {
  const moments = [...momentsOf(finding)].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
  const leftOut = finding.proposals.totalCount - finding.proposals.nodes.length;
  return (
    <Panel title="History">
      <div className="rows">
        {moments.map(({ at, what, note }) => (
          <Group key={at} align="baseline" wrap="nowrap">
            <Box flex={1}>
              <Text size="sm">{what}</Text>
              {note && (
                <Text size="sm" c="dimmed">
                  {note}
                </Text>
              )}
            </Box>
            <Text size="xs" c="dimmed">
              <Ago at={at} />
            </Text>
          </Group>
        ))}
      </div>
      {leftOut > 0 && (
        <Text size="xs" c="dimmed" mt="sm">
          This leaves out {count(leftOut, "later proposal")}.
        </Text>
      )}
    </Panel>
  );
}
