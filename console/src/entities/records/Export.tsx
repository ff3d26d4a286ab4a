import { Button } from "@mantine/core";
import { Download } from "lucide-react";
import { useTransition } from "react";
import { useClient } from "urql";
import { RecordCsvDocument, type RecordCsvQueryVariables } from "../../api/generated";
import { save } from "../../api/http";
import { complain } from "../../notify";

/** Every row that the filters keep, and every field, not only those on the screen. */
export function Export({ name, variables }: { name: string; variables: RecordCsvQueryVariables }) {
  const client = useClient();
  const [isRunning, start] = useTransition();

  async function partsFrom(asked: RecordCsvQueryVariables): Promise<string[]> {
    const reply = await client.query(RecordCsvDocument, asked, { requestPolicy: "network-only" });
    if (!reply.data) throw reply.error;
    const { csv, fields, nextCursor: after } = reply.data.entitiesCsv;
    return after ? [csv, ...(await partsFrom({ ...asked, fields, after }))] : [csv];
  }

  const run = () =>
    partsFrom(variables).then(
      (parts) => save(new Blob(parts, { type: "text/csv" }), `${name}.csv`),
      complain,
    );
  return (
    <Button
      variant="default"
      ml="auto"
      leftSection={<Download size={16} />}
      loading={isRunning}
      onClick={() => start(run)}
    >
      Export CSV
    </Button>
  );
}
