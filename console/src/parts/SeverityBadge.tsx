import { Badge } from "@mantine/core";
import type { Severity } from "../api/generated";
import { label } from "../format";

export const SEVERITY_COLOURS: Record<Severity, string> = {
  CRITICAL: "red",
  HIGH: "orange",
  MEDIUM: "yellow",
  LOW: "blue",
  INFO: "gray",
};

export function SeverityBadge({ severity }: { severity: Severity }) {
  return <Badge color={SEVERITY_COLOURS[severity]}>{label(severity)}</Badge>;
}
