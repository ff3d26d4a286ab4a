import { useSearchParams } from "react-router";
import * as api from "../api/generated";
import { usePages } from "../api/usePages";
import { useFeed } from "../api/useStream";
import { paths } from "../paths";
import { KINDS } from "./kinds";

const DECIDED: api.HitlStatus[] = [
  "CHANGES_REQUESTED",
  "APPROVED",
  "DENIED",
  "CANCELLED",
  "EXPIRED",
];

export type Queue = ReturnType<typeof useQueue>;

/** One live page of the queue, as the address filters it. */
export function useQueue() {
  const [search] = useSearchParams();
  const showsDecided = search.get("show") === "decided";
  const kind = (Object.keys(KINDS) as api.HitlKind[]).find((one) => one === search.get("kind"));
  const load = usePages(api.InboxItemsDocument, {
    filter: { statuses: showsDecided ? DECIDED : ["PENDING"], kinds: kind && [kind] },
    orderBy: showsDecided ? "UPDATED_AT_DESC" : "CREATED_AT",
  });
  useFeed(api.QueueChangesDocument, load.data?.hitlQueue.feedCursor, load.reload);

  function addressOf(id?: string, changes: Record<string, string> = {}) {
    const filters = Object.entries({ ...Object.fromEntries(search), ...changes });
    const kept = new URLSearchParams(filters.filter(([, value]) => value));
    return { pathname: id ? paths.inboxItem(id) : paths.inbox, search: kept.toString() };
  }
  return { ...load, rows: load.data?.hitlQueue.nodes ?? [], showsDecided, kind, addressOf };
}
