import { Badge } from "@mantine/core";
import type { ActionState, HitlStatus, InboxRowFragment } from "../api/generated";

type Look = [words: string, colour: string];

const STATUSES: Record<HitlStatus, Look> = {
  PENDING: ["Waiting", "blue"],
  CHANGES_REQUESTED: ["Changes requested", "yellow"],
  APPROVED: ["Approved", "green"],
  DENIED: ["Denied", "gray"],
  CANCELLED: ["Cancelled", "gray"],
  EXPIRED: ["Expired", "gray"],
};
const ONCE_APPROVED: Partial<Record<ActionState, Look>> = {
  READY: ["Ready to run", "yellow"],
  RUNNING: ["Running", "blue"],
  EXECUTED: ["Done", "green"],
  CONFIRMED: ["Confirmed", "green"],
  FAILED: ["Failed", "red"],
  DROPPED: ["Never run", "gray"],
};

export function Standing({ item }: { item: InboxRowFragment }) {
  const ofAction = item.status === "APPROVED" && "state" in item && ONCE_APPROVED[item.state];
  const [words, colour] = ofAction || STATUSES[item.status];
  return <Badge color={colour}>{words}</Badge>;
}
