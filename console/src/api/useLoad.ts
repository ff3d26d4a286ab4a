import { useCallback, useEffect } from "react";
import { type AnyVariables, type CombinedError, type TypedDocumentNode, useQuery } from "urql";
import { refusalOf } from "./errors";

const RETRY_MS = 5000;

export type Load<T> = { data?: T; error?: CombinedError; fetching: boolean; reload: () => void };

/** A query's state, for `Loaded`. The last data stays while new variables are fetched. */
export function useLoad<T, V extends AnyVariables>(
  query: TypedDocumentNode<T, V>,
  variables: NoInfer<V>,
  { pause = false } = {},
): Load<T> {
  const [{ data, error, fetching }, run] = useQuery<T, AnyVariables>({ query, variables, pause });
  const reload = useCallback(() => run({ requestPolicy: "network-only" }), [run]);
  // A page that was opened while Spine was away fills in when it is back.
  useEffect(() => {
    if (!error || fetching || pause || refusalOf(error)) return;
    const timer = setTimeout(reload, RETRY_MS);
    return () => clearTimeout(timer);
  }, [error, fetching, pause, reload]);
  return { data, error, fetching, reload };
}
