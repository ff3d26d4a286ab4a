import assert from "node:assert/strict";
import { test } from "node:test";
import { codeOf, SignedOut } from "../example/src/errors.js";
import { watchSignals } from "../example/src/signals.js";
import { everyFeed, feedsAfter } from "./harness/feeds.js";
import { offline } from "./harness/network.js";
import { record, storedSession, Tenant } from "./harness/tenant.js";

const FEED_CURSOR = "{ signals { feedCursor } }";

test("each client resumes after dropped connections, and has every event once", async (context) => {
  const tenant = await Tenant.create();
  await tenant.raiseSignals("Listed");
  const { signals } = await watchSignals();
  const feeds = await everyFeed((await tenant.ask(FEED_CURSOR)).feedCursor);
  await tenant.raiseSignals("Between");
  const clients = Object.entries(feeds).map(([name, feed]) => ({ name, ...record(feed) }));
  context.after(() => clients.forEach((client) => client.stop()));
  const allReach = (count: number) => Promise.all(clients.map((one) => one.reaches(count)));

  await allReach(1);
  await tenant.raiseSignals("Live");
  await allReach(2);
  await offline(() => tenant.raiseSignals("Missed"));
  await allReach(3);
  await offline(async () => {});
  await tenant.raiseSignals("Last");
  await allReach(4);

  assert.deepEqual(
    signals.map((signal) => signal.entity?.name),
    ["Listed"],
  );
  for (const { name, seen } of clients) {
    await context.test(name, () => {
      const accounts = seen.map(({ signal }) => signal.title.split(" ")[0]);
      assert.deepEqual(accounts, ["Between", "Live", "Missed", "Last"]);
    });
  }
});

test("each client stops when its session is ended from elsewhere", async (context) => {
  const tenant = await Tenant.create();
  const feeds = await everyFeed((await tenant.ask(FEED_CURSOR)).feedCursor);
  const clients = Object.values(feeds).map(record);
  context.after(() => clients.forEach((client) => client.stop()));
  await tenant.raiseSignals("Alder");
  for (const client of clients) await client.reaches(1);

  await tenant.ask("mutation($token: String!) { signOut(refreshToken: $token) { __typename } }", {
    token: (await storedSession()).refreshToken,
  });

  for (const client of clients) assert.ok((await client.failure()) instanceof SignedOut);
});

test("a cursor that cannot be followed ends the stream with a code", async () => {
  await Tenant.create();

  for (const [name, feed] of Object.entries(feedsAfter("nonsense"))) {
    assert.equal(codeOf(await record(feed).failure()), "INVALID", name);
  }
});
