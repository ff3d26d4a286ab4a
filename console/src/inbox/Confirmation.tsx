import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Dialog } from "../parts/Dialog";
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
  return (
    <Dialog
      title={`${offer.verb}?`}
      verb={offer.verb}
      destroys={offer.destroys}
      focus="confirm"
      running={running}
      onConfirm={onConfirm}
      onClose={onClose}
    >
      <Text size="sm" fw={500}>
        {subject}
      </Text>
      <Text size="sm" c="dimmed">
        {offer.effect}
      </Text>
      {children}
    </Dialog>
  );
}
