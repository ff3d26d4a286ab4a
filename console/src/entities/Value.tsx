import type { FieldShapeFragment, ValuedFragment } from "../api/generated";
import { EntityLink } from "../parts/Links";
import { written } from "../values";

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
