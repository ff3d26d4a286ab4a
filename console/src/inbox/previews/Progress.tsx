import { Alert, Text } from "@mantine/core";
import { sentence } from "../../api/errors";
import type { ActionProgressFragment } from "../../api/generated";
import { Ago } from "../../parts/Ago";
import { PageLink } from "../../parts/Links";
import { paths } from "../../paths";
import { Fact, Facts, Section } from "./layout";

/** An action's approvals, and what came of running it. */
export function Progress({ action }: { action: ActionProgressFragment }) {
  const { state, approvals, approvalsNeeded, run } = action;
  return (
    <>
      {run && (
        <Section title="Outcome">
          <div aria-live="polite">
            <Facts>
              <Fact name="Run by">{run.executor?.name}</Fact>
              <Fact name="Done">
                {run.doneAt ? <Ago at={run.doneAt} /> : state === "RUNNING" && "Not yet"}
              </Fact>
              <Fact name="Made">{run.url}</Fact>
              <Fact name="Confirmed">
                {run.confirmedBySyncId ? (
                  <PageLink to={paths.sync(run.confirmedBySyncId)}>
                    A sync showed its effect
                  </PageLink>
                ) : (
                  state === "EXECUTED" && "No sync has shown its effect"
                )}
              </Fact>
            </Facts>
          </div>
          {run.error && (
            <Alert color={state === "FAILED" ? "red" : "yellow"} py="xs">
              {sentence(run.error)} {state === "RUNNING" && "Spine will try again."}
            </Alert>
          )}
        </Section>
      )}
      {approvalsNeeded > 1 && (
        <Section title={`Approvals: ${approvals.length} of ${approvalsNeeded}`}>
          {approvals.map(({ approver, approvedAt, comment }) => (
            <Text key={approvedAt} size="sm">
              {approver?.name}, <Ago at={approvedAt} />
              {comment && `: ${comment}`}
            </Text>
          ))}
        </Section>
      )}
    </>
  );
}
