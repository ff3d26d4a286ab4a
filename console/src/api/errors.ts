import { CombinedError } from "urql";

type Reply = { errors: readonly { message: string; extensions?: Record<string, unknown> }[] };

/** Something that Spine said no to. Branch on its code, never on its message. */
export class Refusal extends Error {
  constructor(
    message?: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

export const refusalIn = ({ errors: [first] }: Reply) =>
  new Refusal(first?.message, first?.extensions?.code as string | undefined);

/** Undefined if Spine did not answer. */
export function refusalOf(error: unknown) {
  if (error instanceof Refusal) return error;
  if (error instanceof CombinedError && error.graphQLErrors.length) {
    return refusalIn({ errors: error.graphQLErrors });
  }
}

export function messageOf(error: unknown) {
  const message = refusalOf(error)?.message;
  return message ? sentence(message) : "Spine did not answer. Check the connection and try again.";
}

export const sentence = (message: string) =>
  message.charAt(0).toUpperCase() + message.slice(1) + (/[.?!]$/.test(message) ? "" : ".");
