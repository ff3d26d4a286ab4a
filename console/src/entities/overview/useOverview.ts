import { useState } from "react";
import * as api from "../../api/generated";
import { useLoad } from "../../api/useLoad";
import { type Turning, turningThrough } from "../../api/usePages";
import { paths } from "../../paths";
import { useWorkspace } from "../../shell/workspace";

export type Overview = NonNullable<api.EntityOverviewQuery["entity360"]>;
type List = Exclude<keyof api.EntityOverviewQueryVariables, "id" | "asOf">;

/** What each of the page's sections is given. One with nothing to show renders nothing. */
export type Sections = { overview: Overview; asOf?: string; turningOf: (list: List) => Turning };

/** Like `usePages`, for a query with several lists. */
export function useOverview(id: string, asOf?: string) {
  const [turned, setTurned] = useState({ asOf, trails: {} as Partial<Record<List, string[]>> });
  const trails = turned.asOf === asOf ? turned.trails : {};
  const turningOf = (list: List) =>
    turningThrough(trails[list] ?? [], (next) =>
      setTurned({ asOf, trails: { ...trails, [list]: next } }),
    );
  const cursors = Object.entries(trails).map(([list, trail]) => [list, trail.at(-1)]);
  const load = useLoad(api.EntityOverviewDocument, { id, asOf, ...Object.fromEntries(cursors) });
  return { load, turningOf };
}

/** Where a type's records are listed, if they are in this member's menu. */
export function useListPath() {
  const { modules } = useWorkspace();
  return (type: string) => {
    const module = modules.find(({ types }) => types.includes(type));
    return module && paths.records(module.id, type);
  };
}
