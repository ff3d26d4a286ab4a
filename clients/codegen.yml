# Types the operations that Spine ships. The console types its own, and so does the example app.
schema: ../schema.graphql
documents: ["../graphql/**/*.graphql", "!../graphql/console/**"]
generates:
  tests/generated.ts:
    plugins: [typescript, typescript-operations, typed-document-node]
    config:
      enumsAsTypes: true
      useTypeImports: true
