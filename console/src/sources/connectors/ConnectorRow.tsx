import { ActionIcon, Badge, Button, Group, Menu, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Ellipsis } from "lucide-react";
import { sentence } from "../../api/errors";
import * as api from "../../api/generated";
import { useChange } from "../../api/useChange";
import { label, time } from "../../format";
import { Dialog } from "../../parts/Dialog";
import { PageLink } from "../../parts/Links";
import { paths } from "../../paths";
import { useWorkspace } from "../../shell/workspace";
import { useWatch } from "../syncs/progress";

type Props = { connector: api.ConnectorRowFragment; onReconnect: () => void; onGone: () => void };

const COLOURS = { ACTIVE: "green", PAUSED: "gray", NEEDS_RECONNECTION: "red" };

export function ConnectorRow(props: Props) {
  const { id, vendor, status, accountName, lastError, retryAt, nextSyncAt } = props.connector;
  const { can } = useWorkspace();
  const sync = useChange(api.SyncConnectorNowDocument);
  const watch = useWatch();
  const isCutOff = status === "NEEDS_RECONNECTION";
  const loads = vendor.types.length > 0;
  const next = retryAt
    ? `Tries again ${time(retryAt)}`
    : loads && nextSyncAt && `Next sync ${time(nextSyncAt)}`;
  return (
    <Group gap="xs">
      <Stack gap={2} flex="1 1 14rem" miw={0}>
        <Group gap="xs">
          <PageLink to={paths.syncsOf(id)} fz="sm" fw={500}>
            {id === vendor.name ? vendor.label : `${vendor.label} (${id})`}
          </PageLink>
          <Badge color={COLOURS[status]}>{label(status)}</Badge>
        </Group>
        <Text size="xs" c="dimmed">
          {[accountName, next].filter(Boolean).join(" · ")}
        </Text>
        {lastError && (
          <Text size="xs" c="var(--mantine-color-error)">
            {sentence(lastError)}
          </Text>
        )}
      </Stack>
      {isCutOff && can("OPERATE") && (
        <Button size="xs" onClick={props.onReconnect}>
          Connect again
        </Button>
      )}
      {!isCutOff && loads && can("IMPORT") && (
        <Button
          size="xs"
          variant="default"
          loading={sync.running}
          onClick={async () => watch((await sync.run({ id }))?.sync)}
        >
          Sync now
        </Button>
      )}
      {can("OPERATE") && <Manage {...props} />}
    </Group>
  );
}

function Manage({ connector: { id, vendor, status }, onReconnect, onGone }: Props) {
  const [isAsking, asking] = useDisclosure();
  const pause = useChange(api.PauseConnectorDocument);
  const resume = useChange(api.ResumeConnectorDocument);
  const disconnect = useChange(api.DisconnectConnectorDocument);
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon variant="subtle" color="gray" aria-label={`Manage ${id}`}>
            <Ellipsis size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {status === "ACTIVE" && <Menu.Item onClick={() => pause.run({ id })}>Pause</Menu.Item>}
          {status === "PAUSED" && <Menu.Item onClick={() => resume.run({ id })}>Resume</Menu.Item>}
          {vendor.tokenHelp && <Menu.Item onClick={onReconnect}>Replace the token</Menu.Item>}
          <Menu.Item onClick={asking.open}>Disconnect</Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {isAsking && (
        <Dialog
          destroys
          focus="cancel"
          title={`Disconnect ${id}?`}
          verb="Disconnect"
          running={disconnect.running}
          onConfirm={() => disconnect.run({ id }).then(asking.close).then(onGone)}
          onClose={asking.close}
        >
          Spine forgets its secrets, and keeps its records.
          {vendor.tokenHelp && ` Revoke the token at ${vendor.label} too.`}
        </Dialog>
      )}
    </>
  );
}
