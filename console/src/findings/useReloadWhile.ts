import { useEffect } from "react";
import type { Load } from "../api/useLoad";

/** Findings have no feed, and a worker applies a decision, then seals its pack, moments later. */
export function useReloadWhile(isWaiting: boolean, { fetching, error, reload }: Load<unknown>) {
  useEffect(() => {
    if (!isWaiting || fetching || error) return;
    const timer = setTimeout(reload, 1000);
    return () => clearTimeout(timer);
  }, [isWaiting, fetching, error, reload]);
}
