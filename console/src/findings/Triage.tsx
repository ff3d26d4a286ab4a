import { Button, Menu, Text, Textarea, TextInput } from "@mantine/core";
import { ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";
import * as api from "../api/generated";
import { useChange } from "../api/useChange";
import { announce } from "../notify";
import { Dialog } from "../parts/Dialog";
import { useWorkspace } from "../shell/workspace";

type Props = {
  /** Of a finding, or of a whole group, which has no `triage` of its own. */
  id: string;
  triage?: api.FindingTriage;
  isProposed?: boolean;
  onDone: () => void;
};

export function Triage({ id, triage, isProposed, onDone }: Props) {
  const { can } = useWorkspace();
  const [dialog, setDialog] = useState<"false" | "accept">();
  const change = useChange(api.TriageFindingDocument);
  if (!can("TRIAGE")) return null;
  const mark = (to: api.FindingTriage) => async () => (await change.run({ id, to })) && onDone();
  const close = () => setDialog(undefined);
  const form = { id, onClose: close, onDone };
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <Button variant="default" rightSection={<ChevronDown size={16} />}>
            {triage ? "Triage" : "Triage all"}
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {(!triage || triage === "OPEN") && (
            <Menu.Item onClick={mark("ACKNOWLEDGED")}>Acknowledge</Menu.Item>
          )}
          {triage !== "OPEN" && <Menu.Item onClick={mark("OPEN")}>Reopen</Menu.Item>}
          {!isProposed && (
            <Menu.Item onClick={() => setDialog("accept")}>Propose accepting the risk…</Menu.Item>
          )}
          {can("REVIEW") && triage !== "FALSE_POSITIVE" && (
            <Menu.Item onClick={() => setDialog("false")}>Mark as a false positive…</Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
      {dialog === "accept" && <Acceptance {...form} />}
      {dialog === "false" && <FalsePositive {...form} />}
    </>
  );
}

type FormProps = { id: string; onClose: () => void; onDone: () => void };

function Acceptance({ id, ...props }: FormProps) {
  const { run, ...state } = useChange(api.ProposeAcceptanceDocument, { inline: true });
  const [day, setDay] = useState(() =>
    new Date(Date.now() + 90 * 86_400_000).toISOString().slice(0, 10),
  );
  async function send(reason: string) {
    const result = await run({ id, reason, until: `${day}T23:59:59Z` });
    if (result) announce("Proposed. It waits in the inbox for approval.");
    return result;
  }
  return (
    <Reasoned {...props} {...state} send={send} title="Propose accepting the risk" verb="Propose">
      <Text size="sm">
        Once it is approved, this counts in no ranking until the date, or until it becomes worse.
      </Text>
      <TextInput
        type="date"
        label="Until"
        description="Within a year."
        required
        max="9999-12-31"
        value={day}
        onChange={(event) => setDay(event.target.value)}
      />
    </Reasoned>
  );
}

function FalsePositive({ id, ...props }: FormProps) {
  const { run, ...state } = useChange(api.TriageFindingDocument, { inline: true });
  const send = (comment: string) => run({ id, to: "FALSE_POSITIVE", comment });
  return (
    <Reasoned {...props} {...state} send={send} title="Mark as a false positive" verb="Mark">
      <Text size="sm">It will count in no ranking, unless it becomes worse.</Text>
    </Reasoned>
  );
}

type ReasonedProps = Omit<FormProps, "id"> & {
  title: string;
  verb: string;
  send: (reason: string) => Promise<unknown>;
  running: boolean;
  problem?: string;
  children: ReactNode;
};

function Reasoned({ send, onClose, onDone, children, ...dialog }: ReasonedProps) {
  const [reason, setReason] = useState("");
  async function submit() {
    if (!(await send(reason))) return;
    onClose();
    onDone();
  }
  return (
    <Dialog {...dialog} onConfirm={submit} onClose={onClose}>
      {children}
      <Textarea
        label="Reason"
        description="It goes in the signed evidence, and cannot be changed later."
        required
        data-autofocus
        rows={3}
        value={reason}
        onChange={(event) => setReason(event.target.value)}
      />
    </Dialog>
  );
}
