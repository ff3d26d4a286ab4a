import type { TypedDocumentNode } from "@apollo/client";
import { print } from "graphql";
import { del, get, set } from "idb-keyval";
import { codeOf, dataOf, SignedOut } from "./errors.js";
import * as api from "./generated.js";

export const spine = location.origin; // or another, whose SPINE_ALLOWED_ORIGINS lists this one
const stored = () => get<api.EntryFragment["session"]>("session");
const inTurn = async <T>(work: () => Promise<T>) => await navigator.locks.request("session", work);

async function send<T, V>(operation: TypedDocumentNode<T, V>, variables: V) {
  const body = JSON.stringify({ query: print(operation), variables });
  const headers = { "content-type": "application/json" };
  const response = await fetch(`${spine}/graphql`, { method: "POST", headers, body });
  return dataOf<T>(await response.json());
}

async function keep({ session, userErrors }: api.EntryFragment) {
  if (session) await inTurn(() => set("session", session));
  return userErrors;
}

export const signUp = async (input: api.SignUpInput) =>
  keep((await send(api.SignUpDocument, { input })).signUp);

export const signIn = async (input: api.SignInInput) =>
  keep((await send(api.SignInDocument, { input })).signIn);

export async function signOut() {
  const session = await stored();
  await inTurn(() => del("session"));
  if (session) await send(api.SignOutDocument, { token: session.refreshToken });
}

/** With `renew`, for a token that Spine has refused. */
export function authorization({ renew = false } = {}) {
  return inTurn(async () => {
    let session = await stored();
    if (session && (renew || Date.parse(session.expiresAt) < Date.now() + 30_000)) {
      try {
        const reply = await send(api.RefreshDocument, { token: session.refreshToken });
        session = reply.refreshSession.session;
      } catch (error) {
        if (codeOf(error) !== "UNAUTHENTICATED") throw error;
        session = null;
      }
      await set("session", session);
    }
    if (!session) throw new SignedOut();
    return { authorization: `Bearer ${session.accessToken}` };
  });
}
