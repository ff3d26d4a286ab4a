import {
  Alert,
  Button,
  Divider,
  Modal,
  PasswordInput,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { type SubmitEvent, useState } from "react";
import {
  AskForConsentDocument,
  ConnectWithTokenDocument,
  type ProviderFragment,
} from "../../api/generated";
import { useChange } from "../../api/useChange";
import { label } from "../../format";
import { useReturnFocus } from "../../parts/useReturnFocus";
import { useWatch } from "../syncs/progress";
import { leaveForConsent, returnTo } from "./consent";
import { type Settings, SettingsFields } from "./SettingsFields";

/** `again` is a connector that is to get a new token, and keep all else. */
export type Wanted = { vendor: ProviderFragment; again?: string };
type Props = Wanted & { takenIds: string[]; onClose: () => void };

export function Connect({ vendor, again, takenIds, onClose }: Props) {
  const withToken = useChange(ConnectWithTokenDocument, { inline: true });
  const withConsent = useChange(AskForConsentDocument, { inline: true });
  const watch = useWatch();
  useReturnFocus();
  const [id, setId] = useState(again ?? (takenIds.includes(vendor.name) ? "" : vendor.name));
  const [settings, setSettings] = useState<Settings>({});
  const [token, setToken] = useState("");
  const input = { vendor: vendor.name, id, settings: again ? undefined : settings };
  const isTaken = !again && takenIds.includes(id);

  async function connect(event: SubmitEvent) {
    event.preventDefault();
    const result = await withToken.run({ input, token });
    if (!result) return;
    onClose();
    watch(result.sync);
  }
  async function askForConsent() {
    const url = (await withConsent.run({ input, returnTo: returnTo() }))?.url;
    if (url) leaveForConsent(url);
  }

  return (
    <Modal opened title={`Connect ${vendor.label}${again ? " again" : ""}`} onClose={onClose}>
      <form onSubmit={connect}>
        <Stack>
          {!again && (
            <>
              <Text size="sm" c="dimmed">
                It brings {vendor.types.map((type) => label(type).toLowerCase()).join(", ")}{" "}
                records.
              </Text>
              <TextInput
                label="Source"
                description="Its name in Spine. A second account needs another."
                required
                value={id}
                error={isTaken && "That is connected already."}
                onChange={(event) => setId(event.target.value)}
              />
              <SettingsFields
                schema={vendor.settingsSchema}
                value={settings}
                onChange={setSettings}
              />
            </>
          )}
          {vendor.offersOauth && (
            <>
              {withConsent.problem && <Alert color="red">{withConsent.problem}</Alert>}
              <Button
                disabled={isTaken || !id}
                loading={withConsent.running}
                onClick={askForConsent}
              >
                Continue to {vendor.label}
              </Button>
              <Divider label="or paste a token" />
            </>
          )}
          <PasswordInput
            label="Token"
            description={vendor.tokenHelp}
            required
            autoComplete="off"
            value={token}
            onChange={(event) => setToken(event.target.value)}
          />
          {withToken.problem && <Alert color="red">{withToken.problem}</Alert>}
          <Button
            type="submit"
            variant={vendor.offersOauth ? "default" : "filled"}
            disabled={isTaken}
            loading={withToken.running}
          >
            Connect
          </Button>
        </Stack>
      </form>
    </Modal>
  );
}
