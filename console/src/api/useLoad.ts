import { useCallback } from "react";
import { type AnyVariables, type CombinedError, type TypedDocumentNode, useQuery } from "urql";

export type Load<T> = { data?: T; error?: CombinedError; fetching: boolean; reload: () => void };

/** A query's state, for `Loaded`. The last data stays while new variables are fetched. */
export function useLoad<T, V extends AnyVariables>(
  query: TypedDocumentNode<T, V>,
  variables: NoInfer<V>,
  { pause = false } = {},
): Load<T> {
  const [{ data, error, fetching }, run] = useQuery<T, AnyVariables>({ query, variables, pause });
  const reload = useCallback(() => run({ requestPolicy: "network-only" }), [run]);
  return { data, error, fetching, reload };
}
