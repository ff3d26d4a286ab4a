import "@mantine/dropzone/styles.css";
import { Alert, Button, Group, Loader, Pill, Stack, Text } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { Upload } from "lucide-react";
import { useTransition } from "react";
import { useNavigate } from "react-router";
import { messageOf } from "../../api/errors";
import { count } from "../../format";
import { complain } from "../../notify";
import { Panel } from "../../parts/Panel";
import { RemovablePill } from "../../parts/RemovablePill";
import { paths } from "../../paths";
import { useWorkspace } from "../../shell/workspace";
import { whenEnded } from "../syncs/progress";
import { RefusedFiles } from "./RefusedFiles";
import { RunPreview } from "./RunPreview";
import { startImport } from "./routes";
import { type Draft, useDraft } from "./useDraft";

export function AddFiles({ onImported }: { onImported: () => void }) {
  const draft = useDraft();
  const names = [...draft.files.keys()];
  return (
    <Panel title="Import files">
      <Stack>
        <Dropzone onDrop={draft.add} inputProps={{ "aria-label": "Files to import" }}>
          <Stack align="center" gap={4} py={names.length ? 0 : "md"} ta="center">
            <Group gap="xs" fz="sm" fw={500} wrap="nowrap">
              <Upload size={16} />
              Drop {names.length ? "more " : ""}files here, or choose them
            </Group>
            {!names.length && (
              <Text size="sm" c="dimmed" maw={520}>
                Records in CSV, Excel or JSON, access exports of Kubernetes, AWS and Entra, or
                documents. You see how each is read before anything is stored.
              </Text>
            )}
          </Stack>
        </Dropzone>
        {names.length > 0 && (
          <>
            <Pill.Group>
              {names.map((name) => (
                <RemovablePill
                  key={name}
                  text={name}
                  removal={`Leave out ${name}`}
                  onRemove={() => draft.remove([name])}
                />
              ))}
            </Pill.Group>
            <RefusedFiles draft={draft} />
            {draft.trial?.dryRuns.map((run) => (
              <RunPreview key={`${run.connectorId} ${run.files[0]}`} run={run} draft={draft} />
            ))}
            {draft.error ? <Alert color="red">{messageOf(draft.error)}</Alert> : null}
            <Footer draft={draft} onImported={onImported} />
          </>
        )}
      </Stack>
    </Panel>
  );
}

function Footer({ draft, onImported }: { draft: Draft; onImported: () => void }) {
  const workspace = useWorkspace();
  const navigate = useNavigate();
  const [isSending, send] = useTransition();
  const { files, perFile, trial, error, isTrying } = draft;
  const ready = new Set(trial?.dryRuns.flatMap((run) => run.files));
  const leftOut = trial?.refused.length ?? 0;

  /** Refused files go too, so that Spine knows that the import is not whole. They stay listed. */
  async function importFiles() {
    const { syncs, refused } = await startImport(files, perFile);
    for (const { id } of syncs) whenEnded(id).then(workspace.reload);
    const [only, ...others] = syncs;
    if (only && !others.length && !refused.length) return navigate(paths.sync(only.id));
    draft.remove([...files.keys()].filter((name) => !refused.some(({ file }) => file === name)));
    onImported();
  }

  return (
    <Group justify="flex-end" gap="xs">
      <Group gap="xs" flex={{ base: "1 1 100%", xs: 1 }} fz="sm" c="dimmed" role="status">
        {isTrying && <Loader size="xs" />}
        {isTrying ? "Reading…" : "Nothing has been stored yet."}
        {!isTrying &&
          ready.size > 0 &&
          leftOut > 0 &&
          ` ${count(leftOut, "file")} will be left out.`}
      </Group>
      <Button
        variant="default"
        disabled={isSending}
        onClick={() => draft.remove([...files.keys()])}
      >
        Cancel
      </Button>
      <Button
        loading={isSending}
        disabled={isTrying || Boolean(error) || !ready.size}
        onClick={() => send(() => importFiles().catch(complain))}
      >
        Import{ready.size ? ` ${count(ready.size, "file")}` : ""}
      </Button>
    </Group>
  );
}
