import { useWindowEvent } from "@mantine/hooks";

const TYPED_IN = "textarea, select, input:not([type=radio], [type=checkbox])";
const OVERLAY = "[role=dialog], [role=menu]";

/** Single-key shortcuts. They rest while a person types, and while anything is over the page. */
export function useKeys(handlers: Record<string, () => void>) {
  useWindowEvent("keydown", (event) => {
    const handler = handlers[event.key.toLowerCase()];
    if (!handler || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.activeElement?.matches(TYPED_IN) || document.querySelector(OVERLAY)) return;
    event.preventDefault();
    handler();
  });
}
