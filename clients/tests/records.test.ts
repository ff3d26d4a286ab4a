import assert from "node:assert/strict";
import { before, test } from "node:test";
import { gql } from "@apollo/client";
import { from, lastValueFrom } from "rxjs";
import { apollo } from "../example/src/apollo.js";
import { codeOf } from "../example/src/errors.js";
import { AccountPageDocument } from "../example/src/generated.js";
import { accountList, create, update } from "../example/src/records.js";
import { progressOf, upload } from "../example/src/upload.js";
import { loseNextReply } from "./harness/network.js";
import { record, Tenant, until } from "./harness/tenant.js";

const names = Array.from({ length: 45 }, (_, index) => `Account ${index}`);
const cached = () => apollo.readQuery({ query: AccountPageDocument })!.accounts;
let tenant: Tenant;

before(async () => {
  tenant = await Tenant.create();
  const rows = names.map((name, index) => `${index},${name},${1000 - index}.50 EUR`);
  await tenant.importAccounts("id,name,arr", rows);
});

test("Apollo joins pages, and an edit shows in them", async (context) => {
  const { list, more } = accountList();
  const shown = record(from(list));
  context.after(shown.stop);
  await until(() => shown.seen.at(-1)?.data);

  while (cached().pageInfo.hasNextPage) await more(cached().pageInfo.endCursor!);

  assert.deepEqual(
    cached().edges.map(({ node }) => node.name),
    names,
  );
  assert.equal(Number(cached().edges[0].node.arr?.amount), 1000.5);
  assert.deepEqual(await update(cached().edges[30].node.id, { name: "Renamed" }), []);
  await until(() => shown.seen.at(-1)?.data?.accounts?.edges?.[30]?.node?.name === "Renamed");
});

test("two queries fill one object that has no id", async () => {
  const queries = [
    "{ viewer { role projection { abilities } member { userId name } } }",
    "{ viewer { userId projection { types } member { userId email } } }",
    "{ entities(first: 1) { nodes { id overview { completeness { score } } } } }",
    "{ entities(first: 1) { nodes { id ... on Entity { overview { truth { field } } } } } }",
    "{ dashboards { sales { __typename } } }",
    "{ dashboards { finance { __typename } } }",
    "{ spaces { team { members { totalCount } } } onboarding { isNeeded } plan { name } }",
    "{ spaces { team { views { totalCount } } } onboarding { nextStep } plan { memberCount } }",
  ].map((text) => gql(text));

  for (const query of queries) await apollo.query({ query });

  for (const query of queries) assert.notEqual(apollo.readQuery({ query }), null);
});

test("a value that cannot be read is a user error, and a bad query has a code", async () => {
  const { entityId, userErrors } = await create("account", { name: "A", renewal_date: "soon" });

  assert.deepEqual([entityId, userErrors.map(({ code }) => code)], [null, ["INVALID"]]);
  for (const text of ["{ accounts(first: 201) { totalCount } }", "{ nonsense }"]) {
    await assert.rejects(
      apollo.query({ query: gql(text) }),
      (error) => codeOf(error) === "INVALID",
    );
  }
});

test("a mutation whose reply is lost is sent again, and acts once", async () => {
  loseNextReply();

  const { entityId } = await create("note", { name: "Call back" });

  const syncs = await tenant.ask(`{ syncs(filter: { connectorId: "spine:people" }) {
    nodes { id } }
  }`);
  for (const { id } of syncs.nodes) await lastValueFrom(progressOf(id));
  const notes = await tenant.ask('{ entities(filter: { types: ["note"] }) { nodes { id } } }');
  assert.deepEqual(notes.nodes, [{ id: entityId }]);
});

test("an upload is followed to its end, and a bad file is named", async () => {
  const good = new File(["Ticket ID,Subject,Status\n7,Cannot sign in,open"], "tickets.csv");
  const empty = new File([], "empty.csv");

  const { syncs, refused } = await upload([good, empty]);

  assert.equal(
    (await lastValueFrom(progressOf(syncs[0].id))).data?.syncProgress.status,
    "COMPLETED",
  );
  assert.deepEqual(
    refused.map(({ file }) => file),
    ["empty.csv"],
  );
  assert.deepEqual(await upload([empty]).then((receipt) => receipt.refused), refused);
  await assert.rejects(upload([]), (error) => codeOf(error) === "INVALID");
});
