import { print } from "graphql";
import { createClient } from "graphql-ws";
import { type AnyVariables, formatDocument, type TypedDocumentNode } from "urql";
import { refusalIn } from "./errors";
import { authorization } from "./session";

// It closes whenever nothing is subscribed, and opens again with the credential of that moment.
const socket = createClient({
  url: new URL("graphql", location.href).href.replace(/^http/, "ws"),
  connectionParams: async () => ({ authorization: await authorization() }),
  retryAttempts: 0, // it would send a feed's first cursor again; `useStream` keeps the place
});

type Listener<T> = { onData: (data: T) => void; onEnd: (error?: unknown) => void };

/** `onEnd` is called once, unless the function that this returns has stopped it first. */
export function subscribe<T, V extends AnyVariables>(
  subscription: TypedDocumentNode<T, V>,
  variables: NoInfer<V>,
  { onData, onEnd }: Listener<T>,
) {
  let isOver = false;
  const end = (error?: unknown) => {
    if (isOver) return;
    stop();
    onEnd(error);
  };
  // Formatting adds each `__typename` that the generated types promise.
  const leave = socket.subscribe<T>(
    { query: print(formatDocument(subscription)), variables: variables ?? undefined },
    {
      next: ({ data, errors }) => (errors ? end(refusalIn({ errors })) : onData(data as T)),
      error: (error) => end(Array.isArray(error) ? refusalIn({ errors: error }) : error),
      complete: end,
    },
  );
  function stop() {
    isOver = true;
    leave();
  }
  return stop;
}
