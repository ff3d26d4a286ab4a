/** What a browser can bring in its address's fragment, which reaches no server's log. */
import { Refusal } from "../api/errors";
import { EnterWithProviderDocument } from "../api/generated";
import { sendSignedOut, signIn, signInByLink } from "../api/session";
import { noteConsent } from "../sources/connectors/consent";

const ATTEMPT = "provider-attempt";
const here = () => location.origin + location.pathname;

const base64url = (bytes: Uint8Array) =>
  btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

export async function leaveForProvider(url: string, invitation?: string) {
  const codeVerifier = base64url(crypto.getRandomValues(new Uint8Array(32)));
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(codeVerifier));
  sessionStorage.setItem(ATTEMPT, JSON.stringify({ codeVerifier, invitation }));
  const query = { return_to: here(), code_challenge: base64url(new Uint8Array(digest)) };
  location.assign(`${url}?${new URLSearchParams(query)}`);
}

/** Signs in with a token or a provider's code, before the router reads the fragment. */
export async function arrive() {
  noteConsent();
  const brought = new URLSearchParams(location.hash.slice(1));
  const token = brought.get("token");
  const attempt = sessionStorage.getItem(ATTEMPT);
  const isBack = attempt && (brought.has("code") || brought.has("error"));
  sessionStorage.removeItem(ATTEMPT);
  if (token || isBack) history.replaceState(null, "", here());
  if (token) await signInByLink(token);
  else if (isBack) await backFromProvider(brought, JSON.parse(attempt));
}

async function backFromProvider(brought: URLSearchParams, attempt: { codeVerifier: string }) {
  const code = brought.get("code");
  if (!code) throw new Refusal(brought.get("message") ?? "The provider did not sign you in");
  const input = { code, ...attempt };
  const { result } = await sendSignedOut(EnterWithProviderDocument, { input });
  if (!result.session) throw new Refusal(result.userErrors[0]?.message);
  await signIn(result.session);
}
