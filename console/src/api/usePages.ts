import { getOperationAST } from "graphql";
import { useEffect, useState } from "react";
import { useLocation } from "react-router";
import type { AnyVariables, TypedDocumentNode } from "urql";
import { type Load, useLoad } from "./useLoad";

export type Turning = { page: number; back: () => void; forward: (cursor: string) => void };

export type Pages<T> = Load<T> & { turning: Turning };

/** `cursors` lead to the present page, and `follow` is given those of the page to turn to. */
export const turningThrough = (cursors: string[], follow: (next: string[]) => void): Turning => ({
  page: cursors.length,
  back: () => follow(cursors.slice(0, -1)),
  forward: (cursor) => follow([...cursors, cursor]),
});

/** Where each list was left at each step of the history, for the browser's back button. */
const left = new Map<string, { key: string; cursors: string[] }>();

/** One page of a connection, for `Pager`. Other variables start again from the first page. */
export function usePages<T, V extends AnyVariables & { after?: string | null }>(
  query: TypedDocumentNode<T, V>,
  variables: NoInfer<V>,
): Pages<T> {
  const key = JSON.stringify(variables);
  const place = `${useLocation().key} ${getOperationAST(query)?.name?.value}`;
  const [trail, setTrail] = useState(left.get(place) ?? { key, cursors: [] });
  useEffect(() => void left.set(place, trail), [place, trail]);
  const cursors = trail.key === key ? trail.cursors : [];
  const turning = turningThrough(cursors, (next) => setTrail({ key, cursors: next }));
  return { ...useLoad(query, { ...variables, after: cursors.at(-1) }), turning };
}
