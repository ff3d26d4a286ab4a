import { Stack, Text } from "@mantine/core";
import type { SyncReportQuery } from "../../api/generated";
import { count, label } from "../../format";
import { Panel } from "../../parts/Panel";

type Reading = NonNullable<SyncReportQuery["sync"]>["readings"][number];

const MOST_NAMED = 8;

export function Readings({ readings }: { readings: Reading[] }) {
  if (!readings.length) return null;
  return (
    <Panel title="What it read">
      <div className="rows">
        {readings.map((reading) => (
          <Stack key={`${reading.file} ${reading.type}`} gap={2}>
            <Text size="sm" fw={500}>
              {reading.file ?? label(reading.type)}
              <Text span size="xs" c="dimmed" ml="xs">
                {count(reading.received, `${label(reading.type).toLowerCase()} record`)}
              </Text>
            </Text>
            {remarks(reading).map((remark) => (
              <Text key={remark} size="xs" c="dimmed">
                {remark}
              </Text>
            ))}
          </Stack>
        ))}
      </div>
    </Panel>
  );
}

function remarks({ ignored, unreadable, references }: Reading) {
  const more = ignored.length > MOST_NAMED ? ` and ${ignored.length - MOST_NAMED} more` : "";
  return [
    ...(ignored.length ? [`Not kept: ${ignored.slice(0, MOST_NAMED).join(", ")}${more}`] : []),
    ...Object.entries(unreadable as Record<string, number>).map(
      ([field, rows]) => `${label(field)} could not be read in ${count(rows, "record")}`,
    ),
    ...references.filter(({ unknown }) => unknown).map(unknownIn),
  ];
}

function unknownIn(reference: Reading["references"][number]) {
  const { relation, target, unknown, hasTargets, commonestUnknown } = reference;
  const why = hasTargets
    ? `such as ${commonestUnknown.map(({ name }) => name).join(", ")}`
    : `until ${label(target).toLowerCase()} records are imported`;
  return `${label(relation)} is unknown in ${count(unknown, "record")}, ${why}`;
}
