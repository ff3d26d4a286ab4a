import { Group, Stack, Text } from "@mantine/core";
import { count, number } from "../format";
import { type Counts, recordCounts } from "./wording";

const CONSEQUENCES = [
  ["executionsReceived", "logged use", "read"],
  ["authorityPathsCreated", "access path", "found"],
  ["authorityPathsRemoved", "access path", "ended"],
  ["findingsOpened", "finding", "opened"],
  ["findingsResolved", "finding", "resolved"],
  ["signalsOpened", "signal", "opened"],
] as const;

export function Figures({ counts }: { counts: Counts }) {
  const consequences = CONSEQUENCES.filter(([key]) => counts[key]).map(
    ([key, noun, verb]) => `${count(counts[key], noun)} ${verb}`,
  );
  return (
    <Stack gap="xs">
      <Group gap="xl" style={{ rowGap: 4 }}>
        {recordCounts(counts).map(({ word, value }) => (
          <Text key={word} size="sm" c="dimmed">
            <Text span fz={22} fw={600} c={value ? "black" : "dimmed"}>
              {number(value)}
            </Text>{" "}
            {word}
          </Text>
        ))}
      </Group>
      {consequences.length > 0 && (
        <Text size="sm" c="dimmed">
          {consequences.join(", ")}
        </Text>
      )}
    </Stack>
  );
}
