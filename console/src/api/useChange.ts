import { notifications } from "@mantine/notifications";
import { useState } from "react";
import { type AnyVariables, type TypedDocumentNode, useMutation } from "urql";
import { messageOf, sentence } from "./errors";
import type { ProblemFragment } from "./generated";

type Payload = { userErrors: ProblemFragment[] };

export function complain(error: unknown) {
  notifications.show({ color: "red", message: messageOf(error), autoClose: 8000 });
}

export function confirm(message: string) {
  notifications.show({ message });
}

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
    if (!inline) notifications.show({ color: "red", message, autoClose: 8000 });
  }
  return { run, running: fetching, problem };
}
