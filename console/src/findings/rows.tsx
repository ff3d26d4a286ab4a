import { Badge, Box, Flex, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type * as api from "../api/generated";
import { count } from "../format";
import { PageLink } from "../parts/Links";
import { SeverityBadge } from "../parts/SeverityBadge";
import { paths } from "../paths";
import { customers, TRIAGE } from "./wording";

type RowProps = {
  to: string;
  item: { title: string; severity: api.Severity; exposure: api.ExposedFragment | null };
  children: ReactNode;
};

function Row({ to, item: { title, severity, exposure }, children }: RowProps) {
  return (
    <Group wrap="nowrap" align="flex-start" gap="sm">
      <Box w={68} flex="none" lh={1}>
        <SeverityBadge severity={severity} />
      </Box>
      <Flex flex={1} miw={0} direction={{ base: "column", sm: "row" }} columnGap="xl" rowGap={4}>
        <Stack gap={4} flex={1} fz="sm" align="flex-start">
          <PageLink to={to} fw={500}>
            {title}
          </PageLink>
          {children}
        </Stack>
        {!!exposure?.accountCount && (
          <Text size="sm" fw={500} maw={260} ta={{ sm: "right" }}>
            {customers(exposure)}
          </Text>
        )}
      </Flex>
    </Group>
  );
}

export function GroupRow({ group }: { group: api.GroupRowFragment }) {
  return (
    <Row to={paths.findingGroup(group.id)} item={group}>
      <Group gap="xs" c="dimmed">
        {count(group.entityCount, "entity", "entities")}
        {group.cause && ` · ${group.cause.sourceSystem}`}
        {group.platformManaged && <Badge color="gray">Platform-managed</Badge>}
      </Group>
    </Row>
  );
}

export function FindingRow({ finding }: { finding: api.FindingPageFragment["nodes"][number] }) {
  return (
    <Row to={paths.finding(finding.id)} item={finding}>
      <Text size="sm" c="dimmed" lineClamp={3}>
        {finding.explanation}
      </Text>
      <Group gap="xs">
        <StateBadges finding={finding} />
      </Group>
    </Row>
  );
}

export function StateBadges({ finding }: { finding: api.FindingStateFragment }) {
  const triage = finding.pendingTriage ?? finding.triage;
  return (
    <>
      {finding.status === "REMEDIATED" ? (
        <Badge color="green">Resolved</Badge>
      ) : (
        triage !== "OPEN" && <Badge color="gray">{TRIAGE[triage]}</Badge>
      )}
      {finding.platformManaged && <Badge color="gray">Platform-managed</Badge>}
    </>
  );
}
