import { Group, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Refusal, sentence } from "../api/errors";
import * as api from "../api/generated";
import { useChange } from "../api/useChange";
import { complain } from "../notify";
import { Confirmation } from "./Confirmation";
import { KeyButton } from "./KeyButton";

const OFFER = { verb: "Run", effect: "It is done once, as approved, and cannot be taken back." };

type Props = { action: api.ActionProgressFragment; onStarted: () => void };

export function Run({ action: { id, revision, title, runRefusal }, onStarted }: Props) {
  const [isAsked, asking] = useDisclosure();
  const takeToken = useChange(api.TakeApprovalTokenDocument);
  const start = useChange(api.RunActionDocument);

  // A token is bound to a revision, so nothing but the one on the screen can run.
  async function run() {
    const issued = await takeToken.run({ id });
    if (issued?.approvalToken) {
      if (issued.proposal?.revision !== revision) complain(new Refusal("It has been revised"));
      else if (await start.run({ id, token: issued.approvalToken })) onStarted();
    }
    asking.close();
  }

  return (
    <Group className="inbox-bar" gap="sm">
      {!runRefusal && (
        <KeyButton shortcut="x" onPress={asking.open}>
          Run
        </KeyButton>
      )}
      <Text size="sm" c="dimmed">
        {runRefusal ? sentence(runRefusal.message) : "Nothing happens until it is run."}
      </Text>
      {isAsked && (
        <Confirmation
          offer={OFFER}
          subject={title}
          running={takeToken.running || start.running}
          onConfirm={run}
          onClose={asking.close}
        />
      )}
    </Group>
  );
}
