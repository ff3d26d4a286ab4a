/** What each kind of item is called, and what deciding it means. */
import type { HitlDecision, HitlKind, HitlStatus } from "../api/generated";

export type Offer = { verb: string; effect: string; destroys?: boolean };
type Kind = { name: string; offers: Partial<Record<HitlDecision, Offer>> };

const deny = (effect: string) => ({ verb: "Deny", effect });
// Only for what its proposer can revise.
const REQUEST_CHANGES = {
  verb: "Request changes",
  effect: "It leaves the waiting list until its proposer revises it.",
};

export const KINDS: Record<HitlKind, Kind> = {
  MERGE_CANDIDATE: {
    name: "Merge",
    offers: {
      APPROVE: {
        verb: "Merge",
        effect: "The chosen records become one. Nothing is deleted, and a merge can be undone.",
      },
      DENY: { verb: "Keep apart", effect: "No two of them will be proposed together again." },
    },
  },
  DELETION_HOLD: {
    name: "Deletion hold",
    offers: {
      APPROVE: {
        verb: "Release and remove",
        effect: "All that the hold lists is removed. Rolling back its sync would restore it.",
        destroys: true,
      },
      DENY: {
        verb: "Keep all",
        effect: "Nothing is removed. Spine asks again only if a scan loses something else.",
      },
    },
  },
  ACTION_PROPOSAL: {
    name: "Action",
    offers: {
      APPROVE: { verb: "Approve", effect: "Once it has all its approvals, it can be run." },
      DENY: deny("It will not be run."),
      REQUEST_CHANGES,
    },
  },
  RISK_ACCEPTANCE: {
    name: "Risk acceptance",
    offers: {
      APPROVE: { verb: "Approve", effect: "Its findings count as accepted until its date." },
      DENY: deny("Its findings stay as they are."),
    },
  },
  BASELINE_CHANGE: {
    name: "Baseline change",
    offers: {
      APPROVE: { verb: "Approve", effect: "Drift is measured from the new baseline." },
      DENY: deny("The baseline stays as it is."),
    },
  },
  MEMORY_SHARE: {
    name: "Memory share",
    offers: {
      APPROVE: { verb: "Approve", effect: "The team can read it from then on." },
      DENY: deny("It stays private to its author."),
      REQUEST_CHANGES,
    },
  },
};

export const isOpen = ({ status }: { status: HitlStatus }) =>
  status === "PENDING" || status === "CHANGES_REQUESTED";
