import { useDidUpdate } from "@mantine/hooks";

/** For a list with no feed of its own, which changes when a sync ends. `version` says that one has. */
export function useReloadOn(version: string | undefined, reload: () => void) {
  useDidUpdate(() => void reload(), [version]);
}
