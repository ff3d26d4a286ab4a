import { Alert, Button, Stack, Text } from "@mantine/core";
import { useTransition } from "react";
import { count } from "../../format";
import { announce, complain } from "../../notify";
import { useWorkspace } from "../../shell/workspace";
import { ColumnRow, FieldSelect, NotationSelect, TypeSelect } from "./controls";
import { addDocuments, type Question, type Refused } from "./routes";
import { type Draft, isPartOf } from "./useDraft";

export function RefusedFiles({ draft }: { draft: Draft }) {
  const refused = draft.trial?.refused.filter(({ file }) => draft.files.has(file)) ?? [];
  const documents = refused.filter((one) => one.isDocument).map(({ file }) => file);
  return (
    <>
      {documents.length > 0 && <Documents names={documents} draft={draft} />}
      {refused
        .filter((one) => one.questions.length || !one.isDocument)
        .map((one) => (
          <RefusedFile key={one.file} refused={one} draft={draft} />
        ))}
    </>
  );
}

function Documents({ names, draft }: { names: string[]; draft: Draft }) {
  const { can } = useWorkspace();
  const [isSending, send] = useTransition();
  async function add() {
    const files = new Map([...draft.files].filter(([name]) => names.includes(name)));
    const { documents } = await addDocuments(files);
    announce(`Added ${count(documents.length, "document")}. Search finds each once it is read.`);
    draft.remove(documents.map(({ file }) => file));
  }
  return (
    <Alert color="blue" bg="blue.0" title="Documents, rather than records" role="note">
      <Stack gap="xs" align="flex-start">
        {names.join(", ")}: Spine can keep the text, for every member to search.
        {can("EDIT") && (
          <Button size="xs" loading={isSending} onClick={() => send(() => add().catch(complain))}>
            Add {count(names.length, "document")}
          </Button>
        )}
      </Stack>
    </Alert>
  );
}

function RefusedFile({ refused, draft }: { refused: Refused; draft: Draft }) {
  const { file, message, questions } = refused;
  const hasChoices = Object.keys(draft.perFile).some((origin) => isPartOf(file, origin));
  const color = questions.length ? "yellow" : "red";
  const causes = new Set(questions.length ? questions.map((one) => one.message) : [message]);
  return (
    <Alert
      color={color}
      bg={`${color}.0`}
      title={questions.length ? "Spine needs an answer" : "This cannot be imported"}
      styles={{ body: { minWidth: 0 } }}
    >
      <Stack gap="sm">
        {[...causes].map((cause) => (
          <Stack key={cause} gap="xs">
            <Text size="sm">{cause}</Text>
            {questions
              .filter((one) => one.message === cause)
              .map((one) => (
                <Answer key={`${one.setting} ${one.column}`} question={one} draft={draft} />
              ))}
          </Stack>
        ))}
        {hasChoices && (
          <Button
            size="xs"
            variant="default"
            w="fit-content"
            onClick={() => draft.forgetChoices(file)}
          >
            Undo my choices
          </Button>
        )}
      </Stack>
    </Alert>
  );
}

function Answer({ question, draft }: { question: Question; draft: Draft }) {
  const { file: origin, setting, column, choices, examples } = question;
  if (setting === "type") return <TypeSelect origin={origin} types={choices} draft={draft} />;
  const place = { origin, column, draft };
  return (
    <ColumnRow name={column} examples={examples.map(({ value }) => value).join(" · ")}>
      {setting === "mapping" ? (
        <FieldSelect {...place} fields={choices} />
      ) : (
        <NotationSelect {...place} setting={setting} />
      )}
    </ColumnRow>
  );
}
