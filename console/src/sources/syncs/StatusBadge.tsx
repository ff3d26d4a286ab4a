import { Badge } from "@mantine/core";
import type { SyncRowFragment, SyncStatus } from "../../api/generated";

const LOOKS: Record<SyncStatus, { color: string; children: string }> = {
  PENDING: { color: "blue", children: "Waiting" },
  RUNNING: { color: "blue", children: "Running" },
  COMPLETED: { color: "green", children: "Completed" },
  COMPLETED_WITH_ERRORS: { color: "orange", children: "Completed with errors" },
  FAILED: { color: "red", children: "Failed" },
  SUPERSEDED: { color: "gray", children: "Superseded" },
};

export function StatusBadge({ sync, status }: { sync: SyncRowFragment; status: SyncStatus }) {
  if (sync.rolledBackById) return <Badge color="gray">Rolled back</Badge>;
  return <Badge {...LOOKS[status]} />;
}
