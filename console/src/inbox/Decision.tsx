import { Group, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { sentence } from "../api/errors";
import * as api from "../api/generated";
import { useChange } from "../api/useChange";
import { number } from "../format";
import { announce } from "../notify";
import { Confirmation } from "./Confirmation";
import { KeyButton } from "./KeyButton";
import { isOpen, KINDS } from "./kinds";

const DECISIONS = [
  { decision: "APPROVE", key: "a", done: "Approved" },
  { decision: "DENY", key: "d", done: "Denied" },
  { decision: "REQUEST_CHANGES", key: "r", done: "Changes requested" },
] as const;
type Choice = (typeof DECISIONS)[number];

type Props = {
  item: api.ReviewedFragment;
  merge?: api.MergeInput;
  onDecided: (canRun: boolean) => void;
  onRefused: () => void;
};

export function Decision({ item, merge, onDecided, onRefused }: Props) {
  // What is sent. It follows the item only when the person says that they have looked again.
  const [seen, setSeen] = useState(item.revision);
  const [asked, setAsked] = useState<Choice>();
  const [comment, setComment] = useState("");
  const decide = useChange(api.DecideItemDocument);
  const { offers } = KINDS[item.kind];
  const canAsk = seen === item.revision && !item.denialRefusal;
  if (asked && !canAsk) setAsked(undefined);

  async function send({ decision, done }: Choice) {
    const said = { decision, comment: comment.trim() || null };
    const terms = decision === "APPROVE" ? { merge } : {};
    const result = await decide.run({ input: { id: item.id, revision: seen, ...said, ...terms } });
    setAsked(undefined);
    if (!result?.item) return onRefused();
    setSeen(result.item.revision);
    setComment("");
    // At the foot of a phone, it would cover the next item's buttons.
    announce(`${done}: ${item.title}`, "top-center");
    onDecided("state" in result.item && result.item.state === "READY");
  }

  if (!isOpen(item)) return null;
  if (!item.denialRefusal && seen !== item.revision) {
    return (
      <Group className="inbox-bar" bg="yellow.0" justify="space-between">
        <Text size="sm" role="alert" flex="1 1 16rem">
          This changed while you had it open. Look over the new version before you decide.
        </Text>
        <KeyButton variant="default" shortcut="l" onPress={() => setSeen(item.revision)}>
          I have looked
        </KeyButton>
      </Group>
    );
  }

  const offer = asked && offers[asked.decision];
  const retitled =
    asked?.decision === "APPROVE" && "entities" in item && titleAsChosen(item, merge);
  return (
    <Group className="inbox-bar" gap="xs">
      {item.approvalRefusal && (
        <Text size="sm" c="dimmed" w="100%">
          {sentence(item.approvalRefusal.message)}
        </Text>
      )}
      {canAsk &&
        DECISIONS.filter(({ decision }) => decision in offers).map((one) => (
          <KeyButton
            key={one.key}
            shortcut={one.key}
            variant={one.decision === "APPROVE" ? "filled" : "default"}
            disabled={one.decision === "APPROVE" && Boolean(item.approvalRefusal)}
            onPress={() => setAsked(one)}
          >
            {offers[one.decision]?.verb}
          </KeyButton>
        ))}
      {offer && (
        <Confirmation
          offer={offer}
          subject={retitled || item.title}
          running={decide.running}
          onConfirm={() => send(asked)}
          onClose={() => setAsked(undefined)}
        >
          <TextInput
            label="Comment"
            description="It is kept in the audit log."
            required={asked.decision === "REQUEST_CHANGES"}
            maxLength={4000}
            value={comment}
            onChange={(event) => setComment(event.target.value)}
            data-autofocus
          />
        </Confirmation>
      )}
    </Group>
  );
}

/** The title tells of the suggested merge, which the person may have changed. */
function titleAsChosen({ entities }: api.MergeShownFragment, merge?: api.MergeInput) {
  if (!merge) return;
  const ids = merge.entityIds ?? entities.map(({ id }) => id);
  const survivor = entities.find(({ id }) => id === (merge.survivorId ?? ids[0]));
  const rest = ids.length < entities.length ? ", and keep the rest apart" : "";
  return `Merge ${number(ids.length)} records into ${survivor?.name}${rest}`;
}
