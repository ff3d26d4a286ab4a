import { createContext, use } from "react";
import type { Ability, WorkspaceQuery } from "../api/generated";

/** Who is here, and what they may see and do. The server enforces it; pages only leave things out. */
export type Workspace = WorkspaceQuery & {
  can: (ability: Ability) => boolean;
  /** After anything that changes the menu, as an import does. */
  reload: () => void;
  /** Opens the Twin drawer, on one entity if it is given. */
  askTwin: (about?: { id: string; name: string }) => void;
};

export const WorkspaceContext = createContext<Workspace | null>(null);

export const useWorkspace = () => use(WorkspaceContext) as Workspace;
