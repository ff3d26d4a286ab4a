// Types every operation in graphql/console against the exported schema.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { codegen } from "@graphql-codegen/core";
import * as typedDocumentNode from "@graphql-codegen/typed-document-node";
import * as typescript from "@graphql-codegen/typescript";
import * as typescriptOperations from "@graphql-codegen/typescript-operations";
import { parse } from "graphql";

const root = new URL("../../", import.meta.url);
const read = (path) => parse(readFileSync(new URL(path, root), "utf8"));
const documents = readdirSync(new URL("graphql/console", root))
  .sort()
  .map((name) => ({ location: name, document: read(`graphql/console/${name}`) }));
const pluginMap = { typescript, typescriptOperations, typedDocumentNode };
const filename = "console/src/api/generated.ts";

const types = await codegen({
  filename,
  schema: read("schema.graphql"),
  documents,
  pluginMap,
  plugins: Object.keys(pluginMap).map((name) => ({ [name]: {} })),
  config: {
    enumsAsTypes: true,
    useTypeImports: true,
    strictScalars: true,
    onlyOperationTypes: true,
    nonOptionalTypename: true,
    avoidOptionals: { field: true },
    scalars: { DateTime: "string", Date: "string", Decimal: "string", JSON: "unknown" },
  },
});
writeFileSync(new URL(filename, root), types);
