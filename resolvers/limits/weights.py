"""What the cost of an operation assumes, where the schema does not say. docs/limits.md has it."""

_PASSWORD_HASH = 40_000

# Fields that take more work than one value does, by `Type.field`, or by `field` on any type.
WEIGHTS = {
    "totalCount": 20,
    "refusal": 100,
    "runRefusal": 100,
    "Query.entitiesCsv": 100_000,
    "Query.auditVerification": 100_000,
    "Query.canAccess": 5_000,
    "Query.whoCanReach": 5_000,
    "ExposureConnection.total": 5_000,
    "Finding.authority": 500,
    "Query.briefing": 5_000,
    "Mutation.saveInsight": 10_000,
    "Query.dashboards": 5_000,
    "Query.syncHealth": 5_000,
    "Query.search": 5_000,
    "Query.searchStatus": 5_000,
    "Query.mergePreview": 5_000,
    "Entity360.suggestedChanges": 5_000,
    "Mutation.signUp": _PASSWORD_HASH,
    "Mutation.signIn": _PASSWORD_HASH,
    "Mutation.acceptInvitation": _PASSWORD_HASH,
    "Mutation.changePassword": 2 * _PASSWORD_HASH,
}
SCAN = 10_000  # for `where`, `orderByField` or a filter's `text`, which read every record of a type

# How many objects a field without pages is taken to give.
LIST_SIZE = 5
SIZES = {
    "userErrors": 1,
    "Agent.suggestedActions": 20,
    "AuthorityTree.steps": 20,
    "Entity360.truth": 25,
    "FieldTruth.rivals": 2,
    "Query.entityTypes": 50,
    "TypeDefinition.fields": 25,
    "TypeDefinition.columns": 15,
    "__Type.fields": 10,
    "__Type.inputFields": 1,
    "__Type.enumValues": 1,
    "__Type.interfaces": 1,
    "__Type.possibleTypes": 1,
    "__Type.ofType": 0.5,  # only lists and non-null types have one
    "__Field.args": 0.5,
}
