// Lays out the examples of docs/client-guide.md as the app that they make, in guide/.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

const page = readFileSync("../docs/client-guide.md", "utf8");

for (const stale of ["guide", "build"]) rmSync(stale, { recursive: true, force: true });
for (const [, example] of page.matchAll(/^ *```.*\n([^]*?)^ *```$/gm)) {
  const name = example.match(/^(?:#|\/\/) ([\w/]+\.\w+)\n/)?.[1];
  if (!name) throw new Error(`This example does not begin with its file's name:\n${example}`);
  mkdirSync(dirname(`guide/${name}`), { recursive: true });
  writeFileSync(`guide/${name}`, example, { flag: "wx" });
}
cpSync("../graphql", "guide/src/shipped", { recursive: true });
rmSync("guide/src/shipped/console", { recursive: true }); // the console types its own
