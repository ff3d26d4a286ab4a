/** The routes that take files. docs/record-files.md describes their forms and replies. */
import { refusalIn } from "../../api/errors";
import type { Change, ScanMode } from "../../api/generated";
import { authorizedFetch } from "../../api/http";
import type { FieldChange } from "../ChangeRow";
import type { Counts } from "../wording";

export type Files = ReadonlyMap<string, File>;
export type ColumnSetting = "mapping" | "dateOrders" | "decimalMarks";
export type Chosen = { source?: string; type?: string; mode?: "full" | "incremental" } & {
  [setting in ColumnSetting]?: Record<string, string | null>;
};
/** By the name of a file, or of a sheet in one. */
export type PerFile = Record<string, Chosen>;

export type Question = {
  file: string;
  message: string;
  choices: string[];
  examples: { line: number; value: string }[];
} & ({ setting: "type"; column: null } | { setting: ColumnSetting; column: string });
export type Refused = { file: string; message: string; questions: Question[]; isDocument: boolean };

export type Example = { cell: unknown; value: unknown; error: string | null };
export type Table = {
  file: string;
  type: string;
  typeChoices: string[];
  fieldChoices: string[];
  columns: { name: string; field: string | null; examples: Example[] }[];
};
export type Report = {
  metrics: Counts;
  tables: Table[];
  warnings: string[];
  scanErrors: string[];
  quarantined: { file: string | null; line: number | null; sourceId: string; message: string }[];
  changes: {
    entities: { id: string; change: Change; type: string; name: string; fields: FieldChange[] }[];
  };
};
export type DryRun = { connectorId: string; mode: ScanMode; files: string[] } & (
  | ({ supersededById: null } & Report)
  | { supersededById: string }
);
export type Trial = { dryRuns: DryRun[]; refused: Refused[] };

const MOST_LISTED = 5;

export const tryImport = (files: Files, perFile: PerFile, signal: AbortSignal) =>
  post<Trial>(`imports?dryRun=true&first=${MOST_LISTED}`, files, perFile, signal);

export const startImport = (files: Files, perFile: PerFile) =>
  post<{ syncs: { id: string }[]; refused: Refused[] }>("imports", files, perFile);

export const addDocuments = (files: Files) =>
  post<{ documents: { file: string }[] }>("documents", files);

async function post<T>(route: string, files: Files, perFile?: PerFile, signal?: AbortSignal) {
  const body = new FormData();
  for (const [name, file] of files) body.append("files", file, name);
  if (perFile) body.append("perFile", JSON.stringify(perFile));
  const response = await authorizedFetch(`api/v1/${route}`, { method: "POST", body, signal });
  const reply = await response.json();
  if (!response.ok) throw refusalIn(reply);
  return reply as T;
}
