// The signal feed through each client, as the example app follows it.
import { print } from "graphql";
import { map, Observable } from "rxjs";
import { socket } from "../../example/src/apollo.js";
import { dataOf } from "../../example/src/errors.js";
import { follow } from "../../example/src/follow.js";
import { SignalChangesDocument } from "../../example/src/generated.js";
import { signalsOverEventSource } from "../../example/src/plain.js";
import { watchSignals } from "../../example/src/signals.js";
import { signalsOverSse } from "../../example/src/sse.js";

type Feed = Observable<{ cursor: string; signal: { title: string } }>;

const overSocket = (after: string): Feed =>
  new Observable<any>((sink) =>
    socket.subscribe({ query: print(SignalChangesDocument), variables: { after } }, sink),
  ).pipe(map((result) => dataOf<any>(result).signalFeed));

export const feedsAfter = (cursor: string): Record<string, Feed> => ({
  "graphql-ws": follow(cursor, overSocket),
  "graphql-sse": signalsOverSse(cursor),
  EventSource: signalsOverEventSource(cursor),
});

export async function everyFeed(cursor: string): Promise<Record<string, Feed>> {
  return { Apollo: (await watchSignals()).changes, ...feedsAfter(cursor) };
}
