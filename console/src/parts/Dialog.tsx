import { Alert, Button, Group, Modal, Stack } from "@mantine/core";
import type { ReactNode, SubmitEvent } from "react";
import { useReturnFocus } from "./useReturnFocus";

type Props = {
  title: string;
  verb: string;
  destroys?: boolean;
  /** The button that has the focus at first, and so answers Enter. Otherwise a field should. */
  focus?: "confirm" | "cancel";
  size?: "lg";
  running: boolean;
  problem?: string;
  onConfirm: () => void;
  onClose: () => void;
  children: ReactNode;
};

/** A form to confirm or cancel. It is open while it is rendered. */
export function Dialog(props: Props) {
  const { title, verb, destroys, focus, size, running, problem, onConfirm, onClose } = props;
  useReturnFocus();

  function submit(event: SubmitEvent) {
    event.preventDefault();
    if (!running) onConfirm();
  }
  return (
    <Modal opened title={<b>{title}</b>} size={size} onClose={onClose}>
      <form
        onSubmit={submit}
        // Enter, still held from the button that opened this, is no confirmation.
        onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
      >
        <Stack gap="sm" fz="sm">
          {props.children}
          {problem && <Alert color="red">{problem}</Alert>}
          <Group justify="flex-end" gap="xs" mt="xs">
            <Button
              variant="default"
              onClick={onClose}
              data-autofocus={focus === "cancel" || undefined}
            >
              Cancel
            </Button>
            <Button
              type="submit"
              color={destroys ? "red.9" : undefined}
              loading={running}
              data-autofocus={focus === "confirm" || undefined}
            >
              {verb}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
