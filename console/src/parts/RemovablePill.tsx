import { Pill } from "@mantine/core";

type Props = { text: string; removal: string; onRemove: () => void };

/** Mantine hides a pill's button from the keyboard and from screen readers. `removal` names it. */
export function RemovablePill({ text, removal, onRemove }: Props) {
  const button = { "aria-label": removal, "aria-hidden": false, tabIndex: 0 };
  return (
    <Pill size="md" withRemoveButton onRemove={onRemove} removeButtonProps={button}>
      {text}
    </Pill>
  );
}
