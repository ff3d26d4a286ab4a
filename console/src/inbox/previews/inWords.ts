import { date, label, money, number, time } from "../../format";

/** A field's value, which the API gives as JSON. */
export function inWords(value: unknown): string {
  if (value === null || value === undefined) return "Empty";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number") return number(value);
  if (Array.isArray(value)) return value.map(inWords).join(", ");
  if (typeof value === "object") {
    const { amount, currency } = value as { amount?: string; currency?: string };
    if (amount && currency && /^[A-Z]{3}$/.test(currency)) return money({ amount, currency });
    return Object.entries(value)
      .map(([name, part]) => `${label(name)}: ${inWords(part)}`)
      .join(", ");
  }
  const text = String(value);
  if (Number.isNaN(Date.parse(text))) return text;
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return date(text);
  return /^\d{4}-\d\d-\d\dT/.test(text) ? time(text) : text;
}
