import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Offer } from "./kinds";

type Props = {
  offer: Offer;
  subject: string;
  running: boolean;
  onConfirm: () => void;
  onClose: () => void;
  children?: ReactNode;
};

/** No decision can be taken back, so each has this second step. Enter confirms it. */
export function Confirmation({ offer, subject, running, onConfirm, onClose, children }: Props) {
  const [opener] = useState(document.activeElement);
  function cancel() {
    onClose();
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  }
  return (
    <Modal opened title={<b>{offer.verb}?</b>} onClose={cancel} centered>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!running) onConfirm();
        }}
        // Enter, still held from the button that opened this, is no confirmation.
        onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
      >
        <Stack gap="sm">
          <Text size="sm" fw={500}>
            {subject}
          </Text>
          <Text size="sm" c="dimmed">
            {offer.effect}
          </Text>
          {children}
          <Group justify="flex-end" gap="xs" mt="xs">
            <Button variant="default" onClick={cancel}>
              Cancel
            </Button>
            <Button
              type="submit"
              color={offer.destroys ? "red.9" : undefined}
              loading={running}
              data-autofocus
            >
              {offer.verb}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
