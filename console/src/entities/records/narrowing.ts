/** A list's filters and order, kept in the address: `?text=ash&arr.atLeast=500&sort=-arr`. */

import type { FieldShapeFragment, TypeShapeFragment } from "../../api/generated";
import { useAddress } from "../../parts/useAddress";
import { isFigure, isMoment, written } from "../../values";
import type { Order } from "../RecordTable";

type Test = "contains" | "equals" | "atLeast" | "atMost" | "withinDays" | "isEmpty";
export type Filter = { key: string; field: FieldShapeFragment; test: Test; value: string };

const TESTS: Test[] = ["contains", "equals", "atLeast", "atMost", "withinDays", "isEmpty"];

export function useNarrowing(type: TypeShapeFragment) {
  const [params, set] = useAddress();
  const text = params.get("text") ?? "";
  const relatedTo = params.get("relatedTo");
  const filters = type.fields.flatMap((field) =>
    TESTS.flatMap((test): Filter[] => {
      const key = `${field.name}.${test}`;
      const value = params.get(key);
      return value ? [{ key, field, test, value }] : [];
    }),
  );
  const sort = params.get("sort") ?? "name";
  const order: Order = { field: sort.replace(/^-/, ""), descending: sort.startsWith("-") };

  return {
    text,
    relatedTo,
    filters,
    order,
    isNarrowed: Boolean(text || relatedTo || filters.length),
    set,
    setOrder: ({ field, descending }: Order) => set("sort", descending ? `-${field}` : field),
    variables: {
      filter: { types: [type.name], text: text || null, relatedTo, where: filters.map(condition) },
      ...(order.field === "name"
        ? { orderBy: order.descending ? ("NAME_DESC" as const) : ("NAME" as const) }
        : { orderByField: order }),
    },
  };
}

export type Narrowing = ReturnType<typeof useNarrowing>;

function condition({ field: { name: field }, test, value }: Filter) {
  if (test === "isEmpty") return { field, isEmpty: value === "true" };
  return { field, [test]: test === "withinDays" ? Number(value) : value };
}

/** One way to filter. Those with a `value` need nothing typed. */
type Way = { test: Test; words: string; value?: string };

export function waysFor({ kind, choices, refersTo }: FieldShapeFragment): Way[] {
  const emptiness: Way[] = [
    { test: "isEmpty", words: "is empty", value: "true" },
    { test: "isEmpty", words: "is not empty", value: "false" },
  ];
  const is = (value: string, word = value): Way => ({ test: "equals", words: `is ${word}`, value });
  const typed = (test: Test, words: string): Way => ({ test, words });
  const within = (days: number): Way => ({
    test: "withinDays",
    words: `is in the ${days > 0 ? "next" : "last"} ${Math.abs(days)} days`,
    value: String(days),
  });
  // A source may name the other record by its id alone, and leave this field empty.
  if (refersTo) return [typed("contains", "as the source wrote it, contains")];
  if (kind === "BOOLEAN") return [is("true", "yes"), is("false", "no"), ...emptiness];
  if (choices.length) return [...choices.map((one) => is(one)), ...emptiness];
  if (isFigure(kind)) {
    const bounds = [typed("atLeast", "is at least"), typed("atMost", "is at most")];
    return [...bounds, typed("equals", "is"), ...emptiness];
  }
  if (isMoment(kind)) {
    const bounds = [typed("atLeast", "is on or after"), typed("atMost", "is on or before")];
    return [...bounds, ...[30, 90, -30, -90].map(within), ...emptiness];
  }
  return [typed("contains", "contains"), typed("equals", "is"), ...emptiness];
}

export function inWords({ field, test, value }: Filter) {
  const way = waysFor(field).find((one) => one.test === test && (one.value ?? value) === value);
  const typed = isMoment(field.kind) && way && Date.parse(value) ? written("DATE", value) : value;
  return [field.title, way?.words, !way?.value && typed].filter(Boolean).join(" ");
}
