/** Mends what GraphiQL has no property for. */
import CodeMirror from "codemirror";

export function nameEditors() {
  CodeMirror.defineInitHook((editor: CodeMirror.Editor) => {
    const pane = editor.getWrapperElement().closest("[aria-label]");
    editor.setOption("screenReaderLabel", pane?.ariaLabel ?? "Editor");
    editor.getScrollerElement().tabIndex = 0;
  });
}

/** A screen reader cannot reach the two buttons inside each `tab`, so they become a plain list. */
export function listTabs(root: HTMLElement) {
  new MutationObserver(() => {
    root.querySelector("[role=tablist]")?.removeAttribute("role");
    for (const tab of root.querySelectorAll(".graphiql-tabs > li")) {
      tab.removeAttribute("role");
      tab.removeAttribute("aria-selected");
      tab.ariaCurrent = String(tab.matches(".graphiql-tab-active"));
    }
  }).observe(root, { subtree: true, childList: true, attributeFilter: ["aria-selected", "class"] });
}
