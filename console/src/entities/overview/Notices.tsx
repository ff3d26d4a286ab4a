import { Alert } from "@mantine/core";
import { time } from "../../format";
import { PageLink } from "../../parts/Links";
import { paths } from "../../paths";
import { useWorkspace } from "../../shell/workspace";
import type { Sections } from "./useOverview";

/** What the reader must know before trusting the rest. */
export function Notices({ asked, overview, asOf }: Sections & { asked: string }) {
  const { places } = useWorkspace().navigation;
  const { entity, mergeCandidate } = overview;
  return (
    <>
      {entity.id !== asked && (
        <Alert color="blue" bg="blue.0" py="xs">
          The record that you followed was merged into this one.
        </Alert>
      )}
      {entity.removedAt && (
        <Alert color="red" py="xs">
          It was removed on {time(entity.removedAt)}. This is the last that Spine knew of it.{" "}
          {entity.removedBySyncId && places.includes("IMPORTS") && (
            <PageLink to={paths.sync(entity.removedBySyncId)} underline="always">
              See what removed it
            </PageLink>
          )}
        </Alert>
      )}
      {entity.placeholder && (
        <Alert color="gray" py="xs">
          Other records mention it, but no source lists it, so little is known.
        </Alert>
      )}
      {mergeCandidate && !asOf && (
        <Alert color="blue" bg="blue.0" py="xs">
          It may have a duplicate.{" "}
          <PageLink to={paths.inboxItem(mergeCandidate.id)} underline="always">
            Compare them
          </PageLink>
        </Alert>
      )}
    </>
  );
}
