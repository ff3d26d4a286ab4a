/** Values as people read them, in the browser's own locale. */
type Money = { amount: string; currency: string };

export const number = (value: number) => value.toLocaleString();

export const percent = (share: number) => share.toLocaleString(undefined, { style: "percent" });

export function money({ amount, currency }: Money, notation: "standard" | "compact" = "standard") {
  const options = { notation, trailingZeroDisplay: "stripIfInteger" } as const;
  const digits = notation === "compact" ? { maximumSignificantDigits: 3 } : {};
  const style = { style: "currency", currency } as const;
  // Given as a string, an amount keeps every digit.
  return new Intl.NumberFormat(undefined, { ...options, ...digits, ...style }).format(
    amount as `${number}`,
  );
}

/** Spine converts no currency, so a total has a sum for each. */
export const sums = (amounts: Money[], notation?: "standard" | "compact") =>
  amounts.map((one) => money(one, notation)).join(" + ");

/** A date has no time zone: it is the same day everywhere. */
export const date = (iso: string) =>
  new Date(iso).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });

export const time = (iso: string) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const count = (value: number, one: string, many = `${one}s`) =>
  `${number(value)} ${value === 1 ? one : many}`;

const ACRONYMS = /\b(arr|mrr|nps|csat|id|url|api|aws|sku|sla|crm|llm)\b/g;

/** `renewal_date` and `RENEWAL_DATE` become "Renewal date". For the API's names, not for users' text. */
export function label(name: string) {
  const words = name.replaceAll(/[_-]/g, " ").toLowerCase();
  const spelt = words.replaceAll(ACRONYMS, (word) => word.toUpperCase());
  return spelt.charAt(0).toUpperCase() + spelt.slice(1);
}
