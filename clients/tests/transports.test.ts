// graphql-ws and graphql-sse on their own, with every kind of operation on the one transport.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { print } from "graphql";
import { createClient } from "graphql-ws";
import { socket } from "../example/src/apollo.js";
import { codeOf, dataOf } from "../example/src/errors.js";
import * as api from "../example/src/generated.js";
import { sse } from "../example/src/sse.js";
import { serverUrl } from "./harness/network.js";
import { Tenant } from "./harness/tenant.js";

const names = Array.from({ length: 25 }, (_, index) => `Account ${index}`);

before(async () => {
  const rows = names.map((name, index) => `${index},${name},${1000 - index}`);
  await (await Tenant.create()).importAccounts("id,name,arr", rows);
});

for (const [name, client] of Object.entries({ "graphql-ws": socket, "graphql-sse": sse })) {
  async function run<T>(query: string, variables = {}): Promise<T> {
    const results = [];
    for await (const result of client.iterate({ query, variables })) results.push(result);
    assert.equal(results.length, 1);
    return dataOf<any>(results[0]);
  }
  const page = async (after?: string | null) =>
    (await run<api.AccountPageQuery>(print(api.AccountPageDocument), { after })).accounts;

  describe(name, () => {
    test("queries and pages", async () => {
      const first = await page();
      const second = await page(first.pageInfo.endCursor);

      assert.deepEqual(
        [...first.edges, ...second.edges].map(({ node }) => node.name),
        names,
      );
      assert.deepEqual([first.pageInfo.hasNextPage, second.pageInfo.hasNextPage], [true, false]);
    });

    test("mutates", async () => {
      const { id } = (await page()).edges[0].node;

      await run(print(api.UpdateRecordDocument), { id, input: { fields: { city: name } } });

      const read = "query($id: ID!) { entity(id: $id) { ... on Account { city } } }";
      assert.deepEqual(await run(read, { id }), { entity: { city: name } });
    });

    for (const [query, code] of [
      ["{ nonsense }", "INVALID"],
      ["{ accounts(first: 201) { totalCount } }", "INVALID"],
      ['subscription { syncProgress(id: "unknown") { id } }', "NOT_FOUND"],
    ]) {
      test(`gives ${code} for ${query}`, () =>
        assert.rejects(run(query), (error) => codeOf(error) === code));
    }
  });
}

test("a socket with a bad credential closes with 4403", async () => {
  const client = createClient({
    url: `${serverUrl.replace("http", "ws")}/graphql`,
    connectionParams: { authorization: "Bearer nonsense" },
    retryAttempts: 0,
  });

  await assert.rejects(client.iterate({ query: "{ viewer { role } }" }).next(), { code: 4403 });
});
