/** What a person can say about a table, whether Spine has asked or not. */
import { Group, NativeSelect, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { label } from "../../format";
import type { Draft } from "./useDraft";

type OfTable = { origin: string; draft: Draft };
type OfColumn = OfTable & { column: string };

const WIDTH = { base: "100%", xs: 240 };
const UNANSWERED = { value: "", label: "Choose…", disabled: true };
const NOTATIONS = {
  dateOrders: {
    name: "Date order",
    options: [
      { value: "dmy", label: "Day first (31/12/2026)" },
      { value: "mdy", label: "Month first (12/31/2026)" },
    ],
  },
  decimalMarks: {
    name: "Decimal mark",
    options: [
      { value: ".", label: "Decimal point (1,234.50)" },
      { value: ",", label: "Decimal comma (1.234,50)" },
    ],
  },
};

const named = (value: string) => ({ value, label: label(value) });

export function TypeSelect(props: OfTable & { types: string[]; type?: string }) {
  const { origin, draft, types, type } = props;
  const value = draft.perFile[origin]?.type ?? type;
  return (
    <NativeSelect
      label="Each row is"
      w={WIDTH}
      value={value ?? ""}
      data={value ? [...new Set([...types, value])].map(named) : [UNANSWERED, ...types.map(named)]}
      onChange={(event) => draft.chooseType(origin, event.target.value)}
    />
  );
}

export function FieldSelect(props: OfColumn & { fields: string[]; field?: string | null }) {
  const { origin, column, draft, fields, field } = props;
  const chosen = new Map(Object.entries(draft.perFile[origin]?.mapping ?? {}));
  const value = chosen.has(column) ? chosen.get(column) : field;
  return (
    <NativeSelect
      aria-label={`Field for ${column}`}
      value={value ?? ""}
      data={[{ value: "", label: "Not kept" }, ...fields.toSorted().map(named)]}
      styles={{ input: { color: value ? undefined : "var(--mantine-color-dimmed)" } }}
      onChange={({ target }) =>
        draft.chooseForColumn(origin, "mapping", column, target.value || null)
      }
    />
  );
}

export function NotationSelect(props: OfColumn & { setting: keyof typeof NOTATIONS }) {
  const { origin, column, draft, setting } = props;
  const { name, options } = NOTATIONS[setting];
  return (
    <NativeSelect
      aria-label={`${name} of ${column}`}
      value={draft.perFile[origin]?.[setting]?.[column] ?? ""}
      data={[UNANSWERED, ...options]}
      onChange={(event) => draft.chooseForColumn(origin, setting, column, event.target.value)}
    />
  );
}

type RowProps = { name: string; examples: ReactNode; children: ReactNode };

export function ColumnRow({ name, examples, children }: RowProps) {
  return (
    <Group gap="xs" justify="space-between">
      <Stack gap={0} flex="1 1 12rem" miw={0}>
        <Text size="sm" fw={500}>
          {name || "No header"}
        </Text>
        <Text size="xs" c="dimmed" lineClamp={2}>
          {examples}
        </Text>
      </Stack>
      <Stack gap={4} w={WIDTH}>
        {children}
      </Stack>
    </Group>
  );
}
