/** The values of fields and cells, which come as JSON. */
import type { FieldShapeFragment } from "./api/generated";
import { date, money, number, time } from "./format";

type Kind = FieldShapeFragment["kind"];

export const isFigure = (kind: Kind) => ["INTEGER", "NUMBER", "MONEY"].includes(kind);
export const isMoment = (kind: Kind) => ["DATE", "TIMESTAMP"].includes(kind);

/** One of the values in an entity's `fields`, as people read it. */
export function written(kind: Kind, value: unknown) {
  if (value && kind === "DATE") return date(value as string);
  if (value && kind === "TIMESTAMP") return time(value as string);
  return typeof value === "number" ? number(value) : spelt(value);
}

/** A value whose kind is not known. A number keeps its digits, as it may be a year or an id. */
export function spelt(value: unknown): string {
  if (value === null || value === undefined || value === "") return "empty";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return value.map(spelt).join(", ");
  if ("amount" in value && "currency" in value) {
    // A cell may name no currency, and another system's property may hold anything.
    const [amount, currency] = [String(value.amount), String(value.currency ?? "")];
    return /^[A-Z]{3}$/.test(currency)
      ? money({ amount, currency })
      : `${amount} ${currency}`.trim();
  }
  return Object.entries(value)
    .map(([key, inner]) => `${key}: ${spelt(inner)}`)
    .join("; ");
}
