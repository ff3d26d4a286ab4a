import { Alert, Text } from "@mantine/core";
import type { ReviewedFragment } from "../api/generated";
import { label } from "../format";
import { useWorkspace } from "../shell/workspace";

/** Who decided an item, and what they said. It is announced if that happens while it is open. */
export function Outcome({ item }: { item: ReviewedFragment }) {
  const { decider, status, comment } = item;
  const isOwn = decider?.userId === useWorkspace().viewer.userId;
  const isUnderWay = status === "APPROVED" && !item.appliedAt && !("state" in item);
  return (
    <Alert color="gray" py="xs">
      <Text size="sm" fw={500}>
        {label(status)}
        {decider && ` by ${isOwn ? "you" : decider.name}`}.
        {isUnderWay && " Spine is carrying it out."}
      </Text>
      {comment && (
        <Text size="sm" className="inbox-prose">
          {comment}
        </Text>
      )}
    </Alert>
  );
}
