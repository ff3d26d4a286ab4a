import type { FieldShapeFragment, ValuedFragment } from "../api/generated";
import { date, money, number, time } from "../format";
import { EntityLink } from "../parts/Links";

type Kind = FieldShapeFragment["kind"];

export const isFigure = (kind: Kind) => ["INTEGER", "NUMBER", "MONEY"].includes(kind);
export const isMoment = (kind: Kind) => ["DATE", "TIMESTAMP"].includes(kind);

/** One of the values in an entity's `fields`, as people read it. */
export function written(kind: Kind, value: unknown): string {
  if (value == null) return "empty";
  if (kind === "MONEY") return money(value as Parameters<typeof money>[0]);
  if (kind === "DATE") return date(value as string);
  if (kind === "TIMESTAMP") return time(value as string);
  return plain(value);
}

function plain(value: unknown): string {
  if (typeof value === "number") return number(value);
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value !== "object" || !value) return String(value ?? "");
  if (Array.isArray(value)) return value.map(plain).join(", ");
  return Object.entries(value)
    .map(([key, one]) => `${key}: ${plain(one)}`)
    .join("; ");
}

export const referenceIn = (entity: ValuedFragment, field: string) =>
  entity.references.find(({ fields }) => fields.includes(field));

export const valueIn = (entity: ValuedFragment, field: string) =>
  (entity.fields as Record<string, unknown>)[field];

export const has = (entity: ValuedFragment, field: string) =>
  (referenceIn(entity, field) ?? valueIn(entity, field)) != null;

/** A reference is a link, once the record that it names has been imported. */
export function Value({ entity, field }: { entity: ValuedFragment; field: FieldShapeFragment }) {
  const reference = referenceIn(entity, field.name);
  if (reference) return <EntityLink entity={reference.entity} />;
  return has(entity, field.name) ? written(field.kind, valueIn(entity, field.name)) : null;
}
