import { ActionIcon, Badge, Group, Menu, Stack, Text } from "@mantine/core";
import { Ellipsis } from "lucide-react";
import * as api from "../api/generated";
import { useChange } from "../api/useChange";
import { paths } from "../paths";
import { useWorkspace } from "../shell/workspace";
import { Ago } from "./Ago";
import { EntityLink, PageLink } from "./Links";
import { SeverityBadge } from "./SeverityBadge";

const WEEK_MS = 7 * 86_400_000;

type Props = { signal: api.SignalRowFragment; readOnly?: boolean };

export function SignalRow({ signal, readOnly }: Props) {
  const { can } = useWorkspace();
  return (
    <Group wrap="nowrap" align="flex-start" gap="xs">
      <Stack gap={4} flex={1} miw={0}>
        <Text size="sm" fw={500}>
          {signal.title}
        </Text>
        <Text size="xs" c="dimmed">
          {signal.explanation}
        </Text>
        <Group gap="xs" fz="xs" c="dimmed">
          <SeverityBadge severity={signal.severity} />
          {signal.acknowledged && <Badge color="gray">Acknowledged</Badge>}
          {signal.entity && <EntityLink entity={signal.entity} />}
          {signal.findingGroup && (
            <PageLink to={paths.findingGroup(signal.findingGroup.id)}>Findings</PageLink>
          )}
          <Ago at={signal.openedAt} />
        </Group>
      </Stack>
      {!readOnly && can("TRIAGE") && signal.status === "OPEN" && <Triage signal={signal} />}
    </Group>
  );
}

function Triage({ signal }: { signal: api.SignalRowFragment }) {
  const acknowledge = useChange(api.AcknowledgeSignalDocument);
  const snooze = useChange(api.SnoozeSignalDocument);
  const dismiss = useChange(api.DismissSignalDocument);
  const { id } = signal;
  const inAWeek = () => new Date(Date.now() + WEEK_MS).toISOString();
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" aria-label={`Triage: ${signal.title}`}>
          <Ellipsis size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {!signal.acknowledged && (
          <Menu.Item onClick={() => acknowledge.run({ id })}>Acknowledge</Menu.Item>
        )}
        <Menu.Item onClick={() => snooze.run({ id, until: inAWeek() })}>
          Snooze for a week
        </Menu.Item>
        <Menu.Item onClick={() => dismiss.run({ id })}>Dismiss</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
