// A new tenant, with the app signed in to it, and a colleague whose connection never breaks.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { get } from "idb-keyval";
import type { Observable } from "rxjs";
import { apollo, socket } from "../../example/src/apollo.js";
import type { Session } from "../../example/src/generated.js";
import { signUp } from "../../example/src/session.js";
import { serverUrl } from "./network.js";

export const password = "correct horse battery";
export const storedSession = async () => (await get<Session>("session"))!;

export class Tenant {
  private constructor(
    readonly email: string,
    private token: string,
  ) {}

  static async create() {
    const email = `${crypto.randomUUID()}@larkspur.example`;
    assert.deepEqual(await signUp({ email, password, name: "Owner", tenantName: "Larkspur" }), []);
    socket.terminate();
    await apollo.clearStore();
    const tenant = new Tenant(email, (await storedSession()).accessToken);
    const { secret } = await tenant.ask(`mutation {
      createApiKey(input: { name: "tests", scopes: [IMPORT, WRITE] }) { secret }
    }`);
    tenant.token = secret;
    return tenant;
  }

  /** The value of the operation's one root field. */
  async ask(query: string, variables = {}, token = this.token): Promise<any> {
    const body = JSON.stringify({ query, variables });
    const reply = await this.post("/graphql", body, { "content-type": "application/json" }, token);
    return Object.values(reply.data)[0];
  }

  async importAccounts(header: string, rows: string[]) {
    const form = new FormData();
    form.set("files", new File([[header, ...rows].join("\n")], "accounts.csv"));
    form.set("type", "account");
    const [{ id }] = (await this.post("/api/v1/imports", form)).syncs;
    await until(async () => {
      const { status } = await this.ask("query($id: ID!) { sync(id: $id) { status } }", { id });
      return status === "COMPLETED";
    });
  }

  /** One for each name: an account that is about to renew. */
  async raiseSignals(...names: string[]) {
    const soon = new Date(Date.now() + 10 * 86_400_000).toISOString().slice(0, 10);
    const rows = names.map((name) => `${name},${name},${soon}`);
    await this.importAccounts("id,name,renewal date", rows);
  }

  private async post(path: string, body: BodyInit, more = {}, token = this.token) {
    const headers = { authorization: `Bearer ${token}`, ...more };
    const reply = await (await fetch(serverUrl + path, { method: "POST", headers, body })).json();
    assert.equal(reply.errors, undefined);
    return reply;
  }
}

/** The limit only ends a hang. */
export async function until(check: () => unknown) {
  const deadline = Date.now() + 30_000;
  while (!(await check())) {
    assert.ok(Date.now() < deadline, `still waiting for ${check}`);
    await setTimeout(25);
  }
}

export function record<T>(stream: Observable<T>) {
  const seen: T[] = [];
  const errors: unknown[] = [];
  const listening = stream.subscribe({
    next: (one) => seen.push(one),
    error: (e) => errors.push(e),
  });
  return {
    seen,
    stop: () => listening.unsubscribe(),
    async failure() {
      await until(() => errors.length);
      return errors[0];
    },
    async reaches(count: number) {
      await until(() => errors.length || seen.length >= count);
      assert.deepEqual(errors, []);
    },
  };
}
