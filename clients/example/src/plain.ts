import { defer, Observable, switchMap } from "rxjs";
import { apollo } from "./apollo.js";
import { follow } from "./follow.js";
import { StreamTicketDocument } from "./generated.js";
import { spine } from "./session.js";

type PlainEvent = { cursor: string; change: string; signal: { id: string; title: string } };

const listen = (ticket: string, after: string) =>
  new Observable<PlainEvent>((sink) => {
    const source = new EventSource(`${spine}/sse/signals?${new URLSearchParams({ ticket, after })}`);
    source.addEventListener("signal", ({ data }) => sink.next(JSON.parse(data)));
    source.addEventListener("error", (event) =>
      sink.error(event instanceof MessageEvent ? JSON.parse(event.data).errors : event),
    );
    return () => source.close();
  });

export const signalsOverEventSource = (feedCursor: string) =>
  follow(feedCursor, (after) =>
    defer(() => apollo.mutate({ mutation: StreamTicketDocument })).pipe(
      switchMap(({ data }) => listen(data!.createStreamTicket.ticket!, after)),
    ),
  );
