import type { FindingFilter, Severity } from "../api/generated";
import { useAddress } from "../parts/useAddress";

export const STATUSES = {
  active: { label: "Active", filter: { status: "ACTIVE", triage: ["OPEN", "ACKNOWLEDGED"] } },
  accepted: { label: "Risk accepted", filter: { status: "ACTIVE", triage: ["ACCEPTED_RISK"] } },
  false: { label: "False positive", filter: { status: "ACTIVE", triage: ["FALSE_POSITIVE"] } },
  resolved: { label: "Resolved", filter: { status: "REMEDIATED" } },
} satisfies Record<string, { label: string; filter: FindingFilter }>;

export const SEVERITIES: Severity[] = ["CRITICAL", "HIGH", "MEDIUM"];

export type Filters = ReturnType<typeof useFilters>;

/** What the address asks for. A value that it does not know counts as none. */
export function useFilters() {
  const [params, set] = useAddress();
  const statuses = Object.keys(STATUSES) as (keyof typeof STATUSES)[];
  return {
    group: params.get("group"),
    status: statuses.find((one) => one === params.get("status")) ?? "active",
    severity: SEVERITIES.find((one) => one === params.get("severity")),
    rule: params.get("rule") || undefined,
    orderBy: params.get("order") === "EXPOSURE" ? ("EXPOSURE" as const) : ("RANK" as const),
    withPlatform: params.has("platform"),
    set,
  };
}
