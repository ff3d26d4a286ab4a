import { useState } from "react";
import type { AnyVariables, TypedDocumentNode } from "urql";
import { useLoad } from "./useLoad";

export type Turning = { page: number; back: () => void; forward: (cursor: string) => void };

/** One page of a connection, for `Pager`. Other variables start again from the first page. */
export function usePages<T, V extends AnyVariables & { after?: string | null }>(
  query: TypedDocumentNode<T, V>,
  variables: NoInfer<V>,
) {
  const key = JSON.stringify(variables);
  const [trail, setTrail] = useState({ key, cursors: [] as string[] });
  const cursors = trail.key === key ? trail.cursors : [];
  const turning: Turning = {
    page: cursors.length,
    back: () => setTrail({ key, cursors: cursors.slice(0, -1) }),
    forward: (cursor) => setTrail({ key, cursors: [...cursors, cursor] }),
  };
  return { ...useLoad(query, { ...variables, after: cursors.at(-1) }), turning };
}
