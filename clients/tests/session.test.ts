import assert from "node:assert/strict";
import { test } from "node:test";
import { set } from "idb-keyval";
import { apollo } from "../example/src/apollo.js";
import { codeOf, SignedOut } from "../example/src/errors.js";
import { menu } from "../example/src/navigation.js";
import { authorization, signIn, signOut, signUp } from "../example/src/session.js";
import { offline } from "./harness/network.js";
import { password, storedSession, Tenant } from "./harness/tenant.js";

const age = async () => set("session", { ...(await storedSession()), expiresAt: "2000-01-01" });

test("a person signs up, out and in", async () => {
  const { email } = await Tenant.create();
  const ended = await storedSession();

  await signOut();
  await assert.rejects(menu(), SignedOut);
  await set("session", ended);
  await assert.rejects(menu(), (error) => codeOf(error) === "UNAUTHENTICATED");
  await age();
  await assert.rejects(menu(), SignedOut);

  assert.deepEqual(await signIn({ email, password }), []);
  assert.equal((await menu()).showUpload, true);
});

test("a user error names the input at fault", async () => {
  const input = { email: "new@larkspur.example", password: "short", name: "N", tenantName: "T" };

  const [{ code, field }] = await signUp(input);

  assert.deepEqual([code, field], ["INVALID", ["password"]]);
});

test("tabs that all find the token old refresh it once", async () => {
  await Tenant.create();
  const { refreshToken } = await storedSession();
  const tabs: { authorization: typeof authorization }[] = await Promise.all(
    [1, 2, 3].map((tab) => import(`../example/src/session.js?tab=${tab}`)),
  );
  await age();

  await Promise.all(tabs.map((tab) => tab.authorization()));

  assert.notEqual((await storedSession()).refreshToken, refreshToken);
  await assert.doesNotReject(authorization({ renew: true }));
});

test("a refresh without a network keeps the session", async () => {
  await Tenant.create();
  await age();

  await offline(() => assert.rejects(authorization(), TypeError));

  await assert.doesNotReject(authorization());
});

test("the menu has only what a member may see and do", async () => {
  const tenant = await Tenant.create();
  const { token } = await tenant.ask(
    `mutation($email: String!) {
      inviteMember(email: $email, grant: { role: VIEWER, modules: ["billing"], hidden: ["payment"] }) {
        token
      }
    }`,
    { email: `viewer-${tenant.email}` },
    (await storedSession()).accessToken,
  );
  await tenant.ask(
    "mutation($input: AcceptInvitationInput!) { acceptInvitation(input: $input) { __typename } }",
    { input: { token, password, name: "Viewer" } },
  );
  const links = async () => (await menu()).sections.flatMap((section) => section.links);
  const watched = ["/records/invoice", "/records/opportunity", "/records/payment"];
  const shown = async () => (await links()).filter((link) => watched.includes(link)).sort();
  assert.deepEqual(await shown(), watched);

  await signIn({ email: `viewer-${tenant.email}`, password });
  await apollo.clearStore();

  assert.deepEqual(await shown(), ["/records/invoice"]);
  assert.equal((await menu()).showUpload, false);
});
