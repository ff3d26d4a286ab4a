import { Group, Table, UnstyledButton } from "@mantine/core";
import { ArrowDown, ArrowUp } from "lucide-react";
import type { FieldShapeFragment, TypeShapeFragment, ValuedFragment } from "../api/generated";
import { EntityLink } from "../parts/Links";
import { isFigure } from "../values";
import "./table.css";
import { has, Value } from "./Value";

export type Order = { field: string; descending: boolean };

/** Few files fill every field, so the columns are the most telling that these rows do fill. */
export const columnsFor = (type: TypeShapeFragment, rows: ValuedFragment[], most: number) =>
  type.columns.filter(({ name }) => rows.some((row) => has(row, name))).slice(0, most);

type Sorting = { order?: Order; onOrder?: (order: Order) => void };
type Props = Sorting & { title: string; rows: ValuedFragment[]; columns: FieldShapeFragment[] };

export function RecordTable({ title, rows, columns, ...sorting }: Props) {
  return (
    <section className="records" aria-label={title}>
      <Table highlightOnHover>
        <Table.Thead>
          <Table.Tr>
            <Heading {...sorting} field={NAME} />
            {columns.map((field) => (
              <Heading key={field.name} {...sorting} field={field} />
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={row.id}>
              <Table.Td fw={500} title={row.name}>
                <EntityLink entity={row} />
              </Table.Td>
              {columns.map((field) => (
                <Table.Td key={field.name} ta={isFigure(field.kind) ? "right" : undefined}>
                  <Value entity={row} field={field} />
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </section>
  );
}

type Column = Omit<FieldShapeFragment, "__typename" | "choices">;

const NAME: Column = {
  name: "name",
  title: "Name",
  kind: "TEXT",
  comparable: true,
  refersTo: null,
};

function Heading({ field, order, onOrder }: Sorting & { field: Column }) {
  const { name, title, kind } = field;
  const now = order?.field === name ? order : undefined;
  const descending = now ? !now.descending : isFigure(kind) || kind === "TIMESTAMP";
  const Arrow = now?.descending ? ArrowDown : ArrowUp;
  // A reference shows another record's name, by which the field itself would not sort.
  const canSort = onOrder && field.comparable && !field.refersTo;
  return (
    <Table.Th
      ta={isFigure(kind) ? "right" : undefined}
      aria-sort={now && (now.descending ? "descending" : "ascending")}
    >
      {canSort ? (
        <UnstyledButton fz="inherit" onClick={() => onOrder({ field: name, descending })}>
          <Group component="span" gap={4} wrap="nowrap">
            {title}
            {now && <Arrow size={13} />}
          </Group>
        </UnstyledButton>
      ) : (
        title
      )}
    </Table.Th>
  );
}
