import { Accordion, Alert, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { count, label, number } from "../../format";
import { ChangeRow } from "../ChangeRow";
import { Figures } from "../Figures";
import { Warnings } from "../Warnings";
import { placeOf } from "../wording";
import type { Report } from "./routes";
import { TablePreview } from "./TablePreview";
import type { Draft } from "./useDraft";

export function Outcome({
  report,
  files,
  draft,
}: {
  report: Report;
  files: string[];
  draft: Draft;
}) {
  const { metrics, tables, changes, quarantined } = report;
  const changed = metrics.entitiesCreated + metrics.entitiesUpdated + metrics.entitiesRemoved;
  const isAlone = tables.length === 1 && draft.trial?.dryRuns.length === 1;
  const isBeingChosen = tables.find(({ file }) => draft.perFile[file]);
  return (
    <>
      <div>
        <Text size="sm" c="dimmed">
          From {files.join(", ")}, there would be
        </Text>
        <Figures counts={metrics} />
      </div>
      {metrics.circuitBreakerTriggered && (
        <Alert color="orange" bg="orange.0" title="Too much is absent to be believed">
          Nothing would be removed until someone approves it in the inbox.
          {metrics.deletionsBlocked > 0 && ` That is ${count(metrics.deletionsBlocked, "record")}.`}
        </Alert>
      )}
      <Warnings {...report} />
      <Accordion
        variant="contained"
        defaultValue={(isAlone ? tables[0] : isBeingChosen)?.file}
        keepMounted={false}
      >
        {tables.map((table) => (
          <Section
            key={`${table.file} ${table.type}`}
            title={table.file}
            detail={`${label(table.type)}, ${number(table.columns.filter(({ field }) => field).length)} of ${count(table.columns.length, "column")} kept`}
          >
            <TablePreview table={table} draft={draft} />
          </Section>
        ))}
        {quarantined.length > 0 && (
          <Section
            title="Rows that would be quarantined"
            detail={firstOf(quarantined, metrics.recordsQuarantined)}
          >
            <Stack gap="xs">
              {quarantined.map((row) => (
                <Text key={placeOf(row)} size="sm">
                  <b>{placeOf(row)}:</b> {row.message}
                </Text>
              ))}
            </Stack>
          </Section>
        )}
        {changes.entities.length > 0 && (
          <Section title="What would change" detail={firstOf(changes.entities, changed)}>
            <div className="rows">
              {changes.entities.map(({ id, name, ...change }) => (
                <ChangeRow key={id} {...change}>
                  {name}
                </ChangeRow>
              ))}
            </div>
          </Section>
        )}
      </Accordion>
    </>
  );
}

const firstOf = ({ length }: unknown[], total: number) =>
  length < total ? `The first ${length} of ${number(total)}` : number(length);

function Section({
  title,
  detail,
  children,
}: {
  title: string;
  detail: string;
  children: ReactNode;
}) {
  return (
    <Accordion.Item value={title} bg="white">
      <Accordion.Control>
        <Text span size="sm" fw={500} mr="xs">
          {title}
        </Text>{" "}
        <Text span size="xs" c="dimmed">
          {detail}
        </Text>
      </Accordion.Control>
      <Accordion.Panel>{children}</Accordion.Panel>
    </Accordion.Item>
  );
}
