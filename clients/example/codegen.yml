schema: ${SPINE_URL}/graphql
documents: src/**/*.graphql
generates:
  src/generated.ts:
    plugins: [typescript, typescript-operations, typed-document-node, fragment-matcher]
    config:
      enumsAsTypes: true
      useTypeImports: true
      strictScalars: true
      scalars: { DateTime: string, Date: string, Decimal: string, JSON: unknown }
