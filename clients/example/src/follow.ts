import { defer, type Observable, repeat, retry, switchMap, tap, timer } from "rxjs";
import { socket } from "./apollo.js";
import { codeOf, SignedOut } from "./errors.js";
import { authorization } from "./session.js";

const PASSING = ["UNAUTHENTICATED", "RATE_LIMITED", "UNAVAILABLE", "TIMEOUT", "INTERNAL"];

export function follow<E extends { cursor: string }>(
  after: string,
  open: (after: string) => Observable<E>,
) {
  let renew = false;
  const pause = (error: unknown, attempt: number) => {
    const code = codeOf(error);
    if (error instanceof SignedOut || (code && !PASSING.includes(code))) throw error;
    renew = code === "UNAUTHENTICATED";
    if (renew) socket.terminate(); // a socket keeps the token that it opened with
    return timer(Math.random() * Math.min(250 * 2 ** attempt, 30_000));
  };
  return defer(() => authorization({ renew })).pipe(
    switchMap(() => open(after)),
    tap((event) => (after = event.cursor)),
    retry({ delay: pause, resetOnSuccess: true }),
    repeat({ delay: 1000 }), // a server that is stopping may end a stream without an error
  );
}
