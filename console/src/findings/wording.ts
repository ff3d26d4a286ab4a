import type { AccessRelation, ExposedFragment, FindingTriage } from "../api/generated";
import { count, sums } from "../format";

export const TRIAGE: Record<FindingTriage, string> = {
  OPEN: "Reopened",
  ACKNOWLEDGED: "Acknowledged",
  FALSE_POSITIVE: "False positive",
  ACCEPTED_RISK: "Risk accepted",
};

export const RELATIONS: Record<AccessRelation, string> = {
  RUNS_AS: "runs as",
  HAS_ROLE: "has",
  GRANTS: "grants",
  APPLIES_TO: "applies to",
  OWNED_BY: "owned by",
  MEMBER_OF: "is in",
  CAN_ASSUME: "can act as",
  CALLS: "calls",
  INVOKES: "invokes",
  USES: "uses",
  AUTHENTICATES_AS: "proves",
  AUTHENTICATES_TO: "acts as",
  HOLDS_DATA_OF: "holds data of",
};

export const customers = ({ accountCount, arr }: ExposedFragment) =>
  count(accountCount, "customer") + (arr?.length ? ` · ${sums(arr, "compact")} ARR` : "");
