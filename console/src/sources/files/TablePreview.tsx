import { Stack, Text } from "@mantine/core";
import { spelt } from "../../values";
import { ColumnRow, FieldSelect, NotationSelect, TypeSelect } from "./controls";
import type { Example, Table } from "./routes";
import type { Draft } from "./useDraft";

export function TablePreview({ table, draft }: { table: Table; draft: Draft }) {
  const { file: origin, type, typeChoices, fieldChoices, columns } = table;
  const answered = (column: string) =>
    (["dateOrders", "decimalMarks"] as const).filter(
      (one) => draft.perFile[origin]?.[one]?.[column],
    );
  return (
    <Stack>
      <TypeSelect origin={origin} draft={draft} type={type} types={typeChoices} />
      <div className="rows">
        {columns.map(({ name, field, examples }, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: headers can repeat, and columns never move
          <ColumnRow key={place} name={name} examples={<Examples examples={examples} />}>
            <FieldSelect
              origin={origin}
              column={name}
              draft={draft}
              field={field}
              fields={fieldChoices}
            />
            {answered(name).map((setting) => (
              <NotationSelect
                key={setting}
                origin={origin}
                column={name}
                draft={draft}
                setting={setting}
              />
            ))}
          </ColumnRow>
        ))}
      </div>
    </Stack>
  );
}

function asRead({ cell, value }: Example) {
  const [given, read] = [spelt(cell), spelt(value ?? cell)];
  return given === read ? given : `${given} → ${read}`;
}

function Examples({ examples }: { examples: Example[] }) {
  const unreadable = examples.find(({ error }) => error);
  if (!unreadable) return examples.map(asRead).join(" · ") || "Empty in the first rows";
  return (
    <Text span inherit c="var(--mantine-color-error)">
      “{spelt(unreadable.cell)}” cannot be read: {unreadable.error}
    </Text>
  );
}
