import { Button, Group } from "@mantine/core";
import type { PagingFragment } from "../api/generated";
import type { Turning } from "../api/usePages";

export function Pager({ turning, pageInfo }: { turning: Turning; pageInfo: PagingFragment }) {
  const next = pageInfo.hasNextPage && pageInfo.endCursor;
  if (!next && !turning.page) return null;
  return (
    <Group justify="flex-end" gap="xs" mt="sm">
      <Button size="xs" variant="default" disabled={!turning.page} onClick={turning.back}>
        Previous
      </Button>
      <Button
        size="xs"
        variant="default"
        disabled={!next}
        onClick={() => next && turning.forward(next)}
      >
        Next
      </Button>
    </Group>
  );
}
