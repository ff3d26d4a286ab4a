import { CombinedGraphQLErrors, ServerError } from "@apollo/client";
import type { FormattedExecutionResult } from "graphql";

export class SignedOut extends Error {}

export function dataOf<T>(result: FormattedExecutionResult<T, unknown>): T {
  if (result.errors) throw new CombinedGraphQLErrors({ errors: result.errors });
  return result.data!;
}

/** Undefined if Spine did not answer. */
export function codeOf(error: unknown): string | undefined {
  if (Array.isArray(error)) return error[0].extensions.code; // from graphql-ws
  if (CombinedGraphQLErrors.is(error)) return codeOf(error.errors);
  if (ServerError.is(error) && error.response.headers.get("content-type")?.includes("json")) {
    return codeOf(JSON.parse(error.bodyText).errors);
  }
}
