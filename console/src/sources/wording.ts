/** What syncs are and did, in words. A dry run is told in the same ones. */
import type { Change, SyncCountsFragment, SyncRowFragment } from "../api/generated";
import { label, number } from "../format";

export type Counts = Omit<SyncCountsFragment, "__typename">;

const COUNTED = [
  ["entitiesCreated", "created"],
  ["entitiesUpdated", "updated"],
  ["entitiesUnchanged", "unchanged"],
  ["entitiesRemoved", "removed"],
  ["recordsQuarantined", "quarantined"],
] as const;

export const recordCounts = (counts: Counts) =>
  COUNTED.map(([key, word]) => ({ word, value: counts[key] }));

export const outcome = (counts: Counts) =>
  recordCounts(counts)
    .filter(({ value }) => value)
    .map(({ word, value }) => `${number(value)} ${word}`)
    .join(", ");

const KINDS: Record<string, string> = { rollback: "Rollback of", correction: "Corrected row of" };

export function titleOf({ importer, connectorId, load }: SyncRowFragment) {
  if (connectorId.startsWith("spine:")) return `${label(importer)} in Spine`;
  return `${KINDS[importer] ?? (load ? "Sync of" : "Import of")} ${connectorId}`;
}

export const CHANGE_COLOURS: Record<Change, string> = {
  CREATED: "green",
  RESTORED: "green",
  UPDATED: "blue",
  MERGED: "blue",
  UNMERGED: "blue",
  REMOVED: "red",
};

type Row = { file: string | null; line: number | null; sourceId: string | null };

export const placeOf = ({ file, line, sourceId }: Row) =>
  file ? `${file}${line ? `, line ${line}` : ""}` : (sourceId ?? "A record with no id");
