import { Button, type ButtonProps, Kbd } from "@mantine/core";
import { useKeys } from "./useKeys";

type Props = ButtonProps & { shortcut: string; onPress: () => void };

/** A button that shows its key, and answers to it. */
export function KeyButton({ shortcut, onPress, ...props }: Props) {
  useKeys(props.disabled ? {} : { [shortcut]: onPress });
  const hint = (
    <Kbd size="xs" visibleFrom="sm" aria-hidden>
      {shortcut.toUpperCase()}
    </Kbd>
  );
  return <Button aria-keyshortcuts={shortcut} rightSection={hint} onClick={onPress} {...props} />;
}
