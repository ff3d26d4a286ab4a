/** The credential, shared by all tabs. A refresh token is good once, so they take turns with it. */
import { print } from "graphql";
import { get, set } from "idb-keyval";
import { useSyncExternalStore } from "react";
import type { TypedDocumentNode } from "urql";
import { complain } from "../notify";
import { Refusal, refusalIn } from "./errors";
import { EndSessionDocument, RenewSessionDocument } from "./generated";

/** A session, or a bare token, which cannot be renewed. */
type Credential = { accessToken: string; refreshToken?: string; expiresAt?: string };
type Stored = Credential & { identity: string };

const KEY = "session";
const RENEW_EARLY_MS = 30_000;
const otherTabs = new BroadcastChannel(KEY);
const listeners = new Set<() => void>();
let identity = (await get<Stored>(KEY))?.identity;

// Browsers have no locks over plain HTTP, except on localhost.
const inTurn = async <T>(work: () => Promise<T>) =>
  await (navigator.locks?.request(KEY, work) ?? work());

otherTabs.onmessage = ({ data }) => become(data);

function become(next: string | undefined) {
  identity = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Undefined when nobody is signed in. It changes with the user or the tenant, and not on a renewal. */
export const useIdentity = () => useSyncExternalStore(subscribe, () => identity);

async function keep(credential: Credential | undefined, as: string = newKey()) {
  const stored = credential && { ...credential, identity: as };
  await set(KEY, stored);
  otherTabs.postMessage(stored?.identity);
  become(stored?.identity);
  return stored;
}

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export const signIn = (credential: Credential) => inTurn(() => keep(credential));

/** Anybody can send a link, so none may move a person out of their session and into another tenant. */
export const signInByLink = (accessToken: string) =>
  inTurn(async () => {
    if ((await get<Stored>(KEY))?.refreshToken) throw new Refusal("Sign out to use that link");
    await keep({ accessToken });
  });

export async function signOut() {
  const token = await inTurn(async () => {
    const stored = await get<Stored>(KEY);
    await keep(undefined);
    return stored?.refreshToken;
  });
  if (token) await sendSignedOut(EndSessionDocument, { token });
}

export const switchTenant = (tenant: string) =>
  inTurn(async () => {
    const token = (await get<Stored>(KEY))?.refreshToken;
    if (!token) throw new Refusal("A token is for one tenant. Sign in to reach your others.");
    await keep(await refreshed(token, tenant));
  });

/** The header for a request. `refused` is one that Spine has just turned down. */
export const authorization = (refused?: string) =>
  inTurn(async () => {
    let stored = await get<Stored>(KEY);
    const header = () => stored && `Bearer ${stored.accessToken}`;
    const isEnding = Date.parse(stored?.expiresAt ?? "") < Date.now() + RENEW_EARLY_MS;
    if (stored && (isEnding || header() === refused)) {
      stored = await keep(await renewed(stored), stored.identity);
      if (!stored) complain(new Refusal("That link or sign-in has expired, or is not valid"));
    }
    return header();
  });

async function renewed({ refreshToken }: Credential) {
  try {
    return refreshToken ? await refreshed(refreshToken) : undefined;
  } catch (error) {
    if (error instanceof Refusal && error.code === "UNAUTHENTICATED") return undefined;
    throw error;
  }
}

async function refreshed(token: string, tenant?: string) {
  const { refreshSession } = await sendSignedOut(RenewSessionDocument, { token, tenant });
  if (refreshSession.session) return refreshSession.session;
  throw new Refusal(refreshSession.userErrors[0]?.message);
}

/** Past the client, which would wait here for a credential. */
export async function sendSignedOut<T, V>(operation: TypedDocumentNode<T, V>, variables: V) {
  const response = await fetch("graphql", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ query: print(operation), variables }),
  });
  const reply = await response.json();
  if (reply.errors) throw refusalIn(reply);
  return reply.data as T;
}
