import { map } from "rxjs";
import { apollo } from "./apollo.js";
import { follow } from "./follow.js";
import * as api from "./generated.js";

export async function watchSignals() {
  const { data } = await apollo.query({
    query: api.OpenSignalsDocument,
    fetchPolicy: "network-only",
  });
  const changes = follow(data!.signals.feedCursor, (after) =>
    apollo.subscribe({ query: api.SignalChangesDocument, variables: { after } }).pipe(
      map(({ data, error }) => {
        if (error) throw error;
        return data!.signalFeed;
      }),
    ),
  );
  return { signals: data!.signals.nodes, changes };
}
