import { createContext, use } from "react";
import type { Ability, WorkspaceQuery } from "../api/generated";

export type Module = WorkspaceQuery["viewer"]["projection"]["modules"][number];

/** Who is here, and what they may see and do. The server enforces it; pages only leave things out. */
export type Workspace = WorkspaceQuery & {
  modules: Module[];
  can: (ability: Ability) => boolean;
  /** After anything that changes the menu, as an import does. */
  reload: () => void;
  /** Opens the Twin drawer, on one entity if it is given. */
  askTwin: (about?: { id: string; name: string }) => void;
};

export const WorkspaceContext = createContext<Workspace | null>(null);

export const useWorkspace = () => use(WorkspaceContext) as Workspace;

/** The menu's own modules, and then any other that has records: what was imported can be reached. */
export function modulesOf({ navigation, viewer }: WorkspaceQuery) {
  const seen = viewer.projection.modules;
  const own = navigation.modules.flatMap(({ id }) => seen.filter((one) => one.id === id));
  return [...own, ...seen.filter((one) => !own.includes(one) && !isEmpty(one))];
}

export const isEmpty = ({ density }: Module) => !density || density.level === "EMPTY";
