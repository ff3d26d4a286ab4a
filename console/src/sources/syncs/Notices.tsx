import { Alert, Group } from "@mantine/core";
import type { ReactNode } from "react";
import type { SyncReportQuery } from "../../api/generated";
import { count } from "../../format";
import { EntityLink, PageLink } from "../../parts/Links";
import { paths } from "../../paths";
import { useWorkspace } from "../../shell/workspace";

/** What became of a sync, beyond its counts. */
export function Notices({ sync }: { sync: NonNullable<SyncReportQuery["sync"]> }) {
  const { places } = useWorkspace().navigation;
  const { metrics, holdId, rolledBackById, supersededById, skippedEntities } = sync;
  return (
    <>
      {rolledBackById && (
        <Alert color="gray" role="note">
          This was undone by <Link to={paths.sync(rolledBackById)}>a rollback</Link>.
        </Alert>
      )}
      {supersededById && (
        <Alert color="gray" role="note">
          It was not applied, since Spine had{" "}
          <Link to={paths.sync(supersededById)}>a newer scan</Link>.
        </Alert>
      )}
      {metrics.circuitBreakerTriggered && (
        <Alert
          color="orange"
          bg="orange.0"
          title="Its removals were held for a person to decide"
          role="note"
        >
          Too much was absent to be believed
          {metrics.deletionsBlocked > 0 && `: ${count(metrics.deletionsBlocked, "record")}`}.{" "}
          {places.includes("REVIEW_QUEUE") && (
            <Link to={holdId ? paths.inboxItem(holdId) : paths.inbox}>
              {holdId ? "Open the hold" : "Open the inbox"}
            </Link>
          )}
        </Alert>
      )}
      {metrics.rowsSkipped > 0 && (
        <Alert
          color="yellow"
          title={`It left ${count(metrics.rowsSkipped, "thing")} that had changed since`}
          role="note"
        >
          <Group gap="xs" style={{ rowGap: 0 }}>
            {skippedEntities.map((entity) => (
              <EntityLink key={entity.id} entity={entity} underline="always" />
            ))}
          </Group>
        </Alert>
      )}
    </>
  );
}

function Link(props: { to: string; children: ReactNode }) {
  return <PageLink underline="always" {...props} />;
}
