import type { FileWithPath } from "@mantine/dropzone";
import { useEffect, useState } from "react";
import {
  type Chosen,
  type ColumnSetting,
  type Files,
  type PerFile,
  type Trial,
  tryImport,
} from "./routes";

type Given = { files: Files; perFile: PerFile };
export type Draft = ReturnType<typeof useDraft>;

const NOTHING: Given = { files: new Map(), perFile: {} };

/**
 * Spine's replies must name a file as it is named here. It would drop a folder from a name, and
 * browsers send a quotation mark as %22. A namesake from another folder is named by its whole path.
 */
function nameAmong(files: ReadonlyMap<string, FileWithPath>, file: FileWithPath) {
  const safe = (path: string) =>
    path
      .replace(/^\.?\//, "")
      .replaceAll(/[/\\]/g, "-")
      .replaceAll('"', "'");
  const namesake = files.get(safe(file.name));
  return safe(namesake && namesake.path !== file.path ? (file.path ?? file.name) : file.name);
}

export const isPartOf = (file: string, origin: string) =>
  origin === file || origin.startsWith(`${file} [`);

function withoutChoices(perFile: PerFile, names: string[]) {
  const isKept = (origin: string) => !names.some((name) => isPartOf(name, origin));
  return Object.fromEntries(Object.entries(perFile).filter(([origin]) => isKept(origin)));
}

/** Files that are not imported yet, what a person has chosen for them, and their dry run. */
export function useDraft() {
  const [given, setGiven] = useState(NOTHING);
  const [tried, setTried] = useState<{ given: Given; trial?: Trial; error?: unknown }>({ given });
  useEffect(() => {
    if (!given.files.size) return setTried({ given });
    const request = new AbortController();
    tryImport(given.files, given.perFile, request.signal).then(
      (trial) => setTried({ given, trial }),
      // The last trial stays, so that the choice which was refused can be changed.
      (error) => request.signal.aborted || setTried(({ trial }) => ({ given, trial, error })),
    );
    return () => request.abort();
  }, [given]);

  const choose = (origin: string, change: (chosen: Chosen) => Chosen) =>
    setGiven(({ files, perFile }) => ({
      files,
      perFile: { ...perFile, [origin]: change(perFile[origin] ?? {}) },
    }));

  return {
    ...given,
    trial: tried.trial,
    error: tried.error,
    isTrying: tried.given !== given,
    add(added: FileWithPath[]) {
      setGiven(({ files, perFile }) => {
        const all = new Map(files);
        for (const file of added) all.set(nameAmong(all, file), file);
        return { files: all, perFile };
      });
    },
    remove(names: string[]) {
      setGiven(({ files, perFile }) => ({
        files: new Map([...files].filter(([name]) => !names.includes(name))),
        perFile: withoutChoices(perFile, names),
      }));
    },
    forgetChoices(name: string) {
      setGiven(({ files, perFile }) => ({ files, perFile: withoutChoices(perFile, [name]) }));
    },
    chooseForFiles(names: string[], more: Pick<Chosen, "source" | "mode">) {
      for (const name of names) choose(name, (chosen) => ({ ...chosen, ...more }));
    },
    /** Another type has other fields. */
    chooseType(origin: string, type: string) {
      choose(origin, ({ mapping, ...chosen }) => ({ ...chosen, type }));
    },
    chooseForColumn(origin: string, setting: ColumnSetting, column: string, value: string | null) {
      // A field takes one column.
      const isRival = (other: string | null) => setting === "mapping" && value && other === value;
      choose(origin, (chosen) => {
        const others = Object.entries(chosen[setting] ?? {}).filter(([, one]) => !isRival(one));
        return { ...chosen, [setting]: { ...Object.fromEntries(others), [column]: value } };
      });
    },
  };
}
