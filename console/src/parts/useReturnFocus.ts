import { useEffect, useState } from "react";

/** A menu closes as its item is chosen, so the button that opened it stands in for the item. */
function focusedControl() {
  const menuButton = document.activeElement
    ?.closest("[role=menu]")
    ?.getAttribute("aria-labelledby");
  return menuButton ? document.getElementById(menuButton) : document.activeElement;
}

/** As a dialog goes, whatever opened it gets the focus back, unless something else has taken it. */
export function useReturnFocus() {
  const [opener] = useState(focusedControl);
  useEffect(
    () => () => {
      const isLost = document.activeElement === document.body;
      if (isLost && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    },
    [opener],
  );
}
