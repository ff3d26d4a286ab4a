import { Button, type ButtonProps, Kbd, useMatches } from "@mantine/core";
import { useKeys } from "./useKeys";

type Props = ButtonProps & { shortcut: string; onPress: () => void };

/** A button that shows its key, and answers to it. */
export function KeyButton({ shortcut, onPress, ...props }: Props) {
  useKeys(props.disabled ? {} : { [shortcut]: onPress });
  const hint = useMatches({ base: false, sm: true }, { getInitialValueInEffect: false }) && (
    <Kbd size="xs" aria-hidden>
      {shortcut.toUpperCase()}
    </Kbd>
  );
  return <Button aria-keyshortcuts={shortcut} rightSection={hint} onClick={onPress} {...props} />;
}
