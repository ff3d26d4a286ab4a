import type { WithFieldsFragment } from "../../api/generated";
import { label } from "../../format";
import { written } from "../../values";

/** What one of an entity's fields is called, and how a value of it reads. */
export function fieldOf(entity: WithFieldsFragment | null, name: string) {
  const field = entity?.definition.fields.find((one) => one.name === name);
  return {
    title: field?.title ?? label(name),
    write: (value: unknown) => written(field?.kind ?? "TEXT", value),
  };
}
