import { useState } from "react";
import { type AnyVariables, type TypedDocumentNode, useMutation } from "urql";
import { warn } from "../notify";
import { messageOf, sentence } from "./errors";
import type { ProblemFragment } from "./generated";

type Payload = { userErrors: ProblemFragment[] };

/**
 * A mutation whose one field is aliased `result`. `run` gives that payload, or undefined if nothing
 * changed. Then `problem` says why, for a form to show; without `inline` a notification does.
 */
export function useChange<P extends Payload, V extends AnyVariables>(
  mutation: TypedDocumentNode<{ result: P }, V>,
  { inline = false } = {},
) {
  const [{ fetching }, send] = useMutation(mutation);
  const [problem, setProblem] = useState<string>();
  async function run(variables: V) {
    const { data, error } = await send(variables);
    const refusals = data?.result.userErrors.map(({ message }) => sentence(message)).join(" ");
    const message = error ? messageOf(error) : refusals || undefined;
    setProblem(message);
    if (!message) return data?.result;
    if (!inline) warn(message);
  }
  return { run, running: fetching, problem };
}
