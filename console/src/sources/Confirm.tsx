import { Button, Group, Modal, Text } from "@mantine/core";
import type { ReactNode } from "react";

type Props = {
  title: string;
  verb: string;
  running: boolean;
  onConfirm: () => void;
  onClose: () => void;
  children: ReactNode;
};

export function Confirm({ title, verb, running, onConfirm, onClose, children }: Props) {
  return (
    <Modal opened title={title} onClose={onClose}>
      <Text size="sm">{children}</Text>
      <Group justify="flex-end" gap="xs" mt="lg">
        <Button variant="default" onClick={onClose} data-autofocus>
          Cancel
        </Button>
        <Button color="red.9" loading={running} onClick={onConfirm}>
          {verb}
        </Button>
      </Group>
    </Modal>
  );
}
