import { useDebouncedCallback } from "@mantine/hooks";
import { useEffect, useEffectEvent } from "react";
import type { AnyVariables, TypedDocumentNode } from "urql";
import { refusalOf } from "./errors";
import { subscribe } from "./socket";

const PASSING = ["UNAUTHENTICATED", "RATE_LIMITED", "UNAVAILABLE", "TIMEOUT", "INTERNAL"];

/**
 * A subscription that outlasts breaks. Expect them: a socket ends with its access token.
 * It runs while there are `variables`. Each try sends the latest, but a change alone starts no new
 * one: give the component a `key` to follow something else.
 */
export function useStream<T, V extends AnyVariables>(
  subscription: TypedDocumentNode<T, V>,
  variables: NoInfer<V> | undefined,
  onData: (data: T) => void,
) {
  const latestVariables = useEffectEvent(() => variables as V);
  const hear = useEffectEvent(onData);
  const isWanted = variables !== undefined;
  useEffect(() => {
    if (!isWanted) return;
    let stop: () => void;
    let failures = 0;
    function open() {
      stop = subscribe(subscription, latestVariables(), {
        onData(data) {
          failures = 0;
          hear(data);
        },
        onEnd(error) {
          const code = refusalOf(error)?.code;
          if (code && !PASSING.includes(code)) return;
          const pause = (0.5 + Math.random()) * Math.min(500 * 2 ** failures++, 20_000);
          const timer = setTimeout(open, pause);
          stop = () => clearTimeout(timer);
        },
      });
    }
    open();
    return () => stop();
  }, [subscription, isWanted]);
}

/** Reads a list again whenever its feed has something after the list's own `feedCursor`. */
export function useFeed<T>(
  feed: TypedDocumentNode<T, { after: string }>,
  feedCursor: string | undefined,
  reload: () => void,
) {
  const soon = useDebouncedCallback(reload, { delay: 150, maxWait: 1000 });
  useStream(feed, feedCursor ? { after: feedCursor } : undefined, () => soon());
}
