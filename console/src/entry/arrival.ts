/** What a browser can bring in its address's fragment, which reaches no server's log. */
import { messageOf, sentence } from "../api/errors";
import { EnterWithProviderDocument } from "../api/generated";
import { sendSignedOut, signIn } from "../api/session";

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

/** Signs in with a token or a provider's code, before the router reads the fragment. Says why not. */
export async function arrive() {
  const brought = new URLSearchParams(location.hash.slice(1));
  const accessToken = brought.get("token");
  const attempt = sessionStorage.getItem(ATTEMPT);
  const isBack = attempt && (brought.has("code") || brought.has("error"));
  sessionStorage.removeItem(ATTEMPT);
  if (accessToken || isBack) history.replaceState(null, "", here());
  if (accessToken) await signIn({ accessToken });
  else if (isBack) return await backFromProvider(brought, JSON.parse(attempt));
}

async function backFromProvider(brought: URLSearchParams, attempt: { codeVerifier: string }) {
  const code = brought.get("code");
  if (!code) return sentence(brought.get("message") ?? "The provider did not sign you in");
  try {
    const input = { code, ...attempt };
    const { result } = await sendSignedOut(EnterWithProviderDocument, { input });
    if (!result.session) return result.userErrors.map(({ message }) => sentence(message)).join(" ");
    await signIn(result.session);
  } catch (error) {
    return messageOf(error);
  }
}
