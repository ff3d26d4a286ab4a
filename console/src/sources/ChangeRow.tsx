import { Badge, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Change } from "../api/generated";
import { count, label } from "../format";
import { spelt } from "../values";
import { CHANGE_COLOURS } from "./wording";

export type FieldChange = { field: string; before: unknown; after: unknown };
type Props = { change: Change; type: string; fields: FieldChange[]; children: ReactNode };

const MOST_FIELDS = 4;

/** What a sync did to one entity, or would do. `children` names it. */
export function ChangeRow({ change, type, fields, children }: Props) {
  const changed = change === "UPDATED" ? fields : [];
  return (
    <Group wrap="nowrap" align="baseline" gap="sm" fz="sm">
      <Badge color={CHANGE_COLOURS[change]} w={76} flex="none">
        {label(change)}
      </Badge>
      <Stack gap={2} miw={0}>
        <Group gap="xs" align="baseline" style={{ rowGap: 0 }}>
          <div>{children}</div>
          <Text size="xs" c="dimmed">
            {label(type)}
          </Text>
        </Group>
        {changed.slice(0, MOST_FIELDS).map(({ field, before, after }) => (
          <Text key={field} size="xs" c="dimmed" lineClamp={2}>
            {label(field)}: {spelt(before)} → {spelt(after)}
          </Text>
        ))}
        {changed.length > MOST_FIELDS && (
          <Text size="xs" c="dimmed">
            and {count(changed.length - MOST_FIELDS, "more field")}
          </Text>
        )}
      </Stack>
    </Group>
  );
}
