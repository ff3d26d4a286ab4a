import { Group, Loader, SimpleGrid, Stack, Text, VisuallyHidden } from "@mantine/core";
import { Circle, CircleCheck, CircleX } from "lucide-react";
import type { SyncStage, SyncStateFragment } from "../../api/generated";
import { label, number } from "../../format";

const NAMES: Record<SyncStage, string> = {
  FETCH: "Fetch",
  IMPORT: "Read",
  RESOLVE: "Check",
  RECONCILE: "Compare",
  PROJECT: "Write",
  EVALUATE: "Evaluate",
  PUBLISH: "Seal evidence",
};
const ORDER = Object.keys(NAMES) as SyncStage[];
const MARKS = {
  done: <CircleCheck size={18} color="var(--mantine-color-spine-7)" />,
  failed: <CircleX size={18} color="var(--mantine-color-error)" />,
  running: <Loader size={18} />,
  waiting: <Circle size={18} color="var(--mantine-color-gray-4)" />,
};

function seconds(from: string, to: string) {
  const taken = (Date.parse(to) - Date.parse(from)) / 1000;
  return taken < 0.1 ? "under 0.1 s" : `${number(Math.round(taken * 10) / 10)} s`;
}

export function Stages({ sync }: { sync: SyncStateFragment }) {
  const { checkpoints, load, finishedAt, failedStage } = sync;
  const last = checkpoints.at(-1)?.stage;
  const next = last ? ORDER.indexOf(last) + 1 : ORDER.indexOf(load ? "FETCH" : "IMPORT");
  return (
    <Stack gap="xs">
      <SimpleGrid component="ol" aria-label="Stages" minColWidth={125} spacing="xs" p={0} m={0}>
        {checkpoints.map(({ stage, startedAt, finishedAt: endedAt }) => {
          const unfinished = finishedAt ? "failed" : "running";
          const state = endedAt && stage !== failedStage ? "done" : unfinished;
          const time = state === "done" && endedAt ? seconds(startedAt, endedAt) : undefined;
          return <Stage key={stage} stage={stage} state={state} time={time} />;
        })}
        {!finishedAt &&
          ORDER.slice(next).map((stage) => <Stage key={stage} stage={stage} state="waiting" />)}
      </SimpleGrid>
      {load && load.types.length > 0 && (
        <Text size="sm" c="dimmed">
          Fetched:{" "}
          {load.types.map(({ type, records }) => `${label(type)} ${number(records)}`).join(" · ")}
        </Text>
      )}
    </Stack>
  );
}

type Props = { stage: SyncStage; state: keyof typeof MARKS; time?: string };

function Stage({ stage, state, time }: Props) {
  return (
    <Group component="li" gap="xs" wrap="nowrap">
      {MARKS[state]}
      <div>
        <Text size="sm" fw={500}>
          {NAMES[stage]}
        </Text>
        <Text size="xs" c="dimmed">
          {time && <VisuallyHidden>done in </VisuallyHidden>}
          {time ?? state}
        </Text>
      </div>
    </Group>
  );
}
