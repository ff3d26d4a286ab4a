import { Alert, Checkbox, Group, Paper, Stack, TextInput } from "@mantine/core";
import { PageLink } from "../../parts/Links";
import { paths } from "../../paths";
import { Outcome } from "./Outcome";
import type { DryRun } from "./routes";
import type { Draft } from "./useDraft";

/** What importing one source's files would do. */
export function RunPreview({ run, draft }: { run: DryRun; draft: Draft }) {
  const { connectorId, files, mode } = run;
  const chosen = draft.perFile[files[0] ?? ""];
  const isWhole = !draft.trial?.refused.length;
  function rename(name: string) {
    if (name !== (chosen?.source ?? connectorId)) {
      draft.chooseForFiles(files, { source: name || undefined });
    }
  }
  /** A second click goes back to the files' own mode, whose scope may be narrower than "full". */
  function chooseRemoval(isWanted: boolean) {
    const other = isWanted ? "full" : "incremental";
    draft.chooseForFiles(files, { mode: chosen?.mode ? undefined : other });
  }
  return (
    <Paper component="section" aria-label={`Preview of ${connectorId}`} p="md">
      <Stack>
        <Group align="flex-end" gap="md">
          <TextInput
            label="Source"
            description="A later import to this source updates these records"
            w={{ base: "100%", xs: 340 }}
            defaultValue={connectorId}
            onBlur={(event) => rename(event.target.value.trim())}
            onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
          />
          <Checkbox
            label="Remove this source’s records that are absent here"
            description={isWhole ? undefined : "Not while a file is left out"}
            mb={{ xs: 8 }}
            disabled={!isWhole}
            checked={isWhole && (chosen?.mode ? chosen.mode === "full" : mode !== "INCREMENTAL")}
            onChange={({ target }) => chooseRemoval(target.checked)}
          />
        </Group>
        {run.supersededById === null ? (
          <Outcome report={run} files={files} draft={draft} />
        ) : (
          <Alert color="yellow" bg="yellow.0">
            This would change nothing, since Spine has{" "}
            <PageLink to={paths.sync(run.supersededById)} underline="always">
              a newer scan
            </PageLink>
            .
          </Alert>
        )}
      </Stack>
    </Paper>
  );
}
