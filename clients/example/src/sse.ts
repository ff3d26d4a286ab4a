import { print, type FormattedExecutionResult as Result } from "graphql";
import { createClient } from "graphql-sse";
import { map, Observable } from "rxjs";
import { dataOf } from "./errors.js";
import { follow } from "./follow.js";
import * as api from "./generated.js";
import { authorization, spine } from "./session.js";

export const sse = createClient({
  url: `${spine}/graphql`,
  headers: () => authorization(),
  retryAttempts: 0,
});

export const signalsOverSse = (feedCursor: string) =>
  follow(feedCursor, (after) =>
    new Observable<Result<api.SignalChangesSubscription, unknown>>((sink) =>
      sse.subscribe({ query: print(api.SignalChangesDocument), variables: { after } }, sink),
    ).pipe(map((result) => dataOf(result).signalFeed)),
  );
