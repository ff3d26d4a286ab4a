/** A trip to a vendor's consent page, whose answer comes back in the address's fragment. */
import { paths } from "../../paths";

const TRIP = "consent-trip";
let answer: URLSearchParams | undefined;

export const returnTo = () => location.origin + location.pathname;

export function leaveForConsent(url: string) {
  sessionStorage.setItem(TRIP, "begun");
  location.assign(url);
}

/** Before the router reads the fragment. Only a tab that began the trip takes an answer. */
export function noteConsent() {
  const brought = new URLSearchParams(location.hash.slice(1));
  const isBack = sessionStorage.getItem(TRIP) && (brought.has("state") || brought.has("error"));
  sessionStorage.removeItem(TRIP);
  if (!isBack) return;
  answer = brought;
  history.replaceState(null, "", `#${paths.sources}`);
}

/** It is good once. */
export function takeConsent() {
  const taken = answer;
  answer = undefined;
  return taken;
}
