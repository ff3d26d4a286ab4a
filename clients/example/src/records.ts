import { apollo } from "./apollo.js";
import * as api from "./generated.js";

export function accountList() {
  const list = apollo.watchQuery({ query: api.AccountPageDocument });
  const more = (after: string) => list.fetchMore({ variables: { after } });
  return { list, more };
}

/** The reply updates every list that shows the record. */
export async function update(id: string, fields: object) {
  const variables = { id, input: { fields } };
  const { data } = await apollo.mutate({ mutation: api.UpdateRecordDocument, variables });
  return data!.updateRecord.userErrors;
}

/** If the reply is lost, the link sends it again, and there is still one record. */
export async function create(type: string, fields: object) {
  const { data } = await apollo.mutate({
    mutation: api.CreateRecordDocument,
    variables: { input: { type, fields } },
    context: { headers: { "x-idempotency-key": crypto.randomUUID() } },
  });
  return data!.createRecord;
}
