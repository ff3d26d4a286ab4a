import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { Kind, parse } from "graphql";
import type * as api from "../example/src/generated.js";
import * as shipped from "./generated.js";

type Same<A, B> =
  (<T>() => T extends A ? 1 : 0) extends <T>() => T extends B ? 1 : 0 ? true : false;

// A scalar that became `any` would still compile everywhere else.
true satisfies Same<api.Money["amount"], string>;
true satisfies Same<api.Signal["openedAt"], string>;
true satisfies Same<api.Account["renewalDate"], string | null | undefined>;
true satisfies Same<api.Signal["evidence"], unknown>;

test("every shipped operation has a typed document", () => {
  const names = readdirSync("../graphql", { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".graphql") && !file.startsWith("console/"))
    .flatMap((file) => parse(readFileSync(`../graphql/${file}`, "utf8")).definitions)
    .flatMap((one) => (one.kind === Kind.OPERATION_DEFINITION ? [one.name?.value] : []));

  assert.ok(names.includes("Accounts"));
  assert.deepEqual(
    names.filter((name) => !(`${name}Document` in shipped)),
    [],
  );
});
