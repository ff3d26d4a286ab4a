import { Accordion, Group, Stack, Text } from "@mantine/core";
import type { HomeBriefingQuery } from "../api/generated";
import type { Load } from "../api/useLoad";
import { Citations } from "../parts/Citations";
import { Empty } from "../parts/Empty";
import { EntityLink } from "../parts/Links";
import { Loaded } from "../parts/Loaded";
import { Panel } from "../parts/Panel";
import { SeverityBadge } from "../parts/SeverityBadge";

type Insight = HomeBriefingQuery["briefing"]["insights"][number];

export function Briefing({ load }: { load: Load<HomeBriefingQuery> }) {
  return (
    <Panel title="Briefing">
      <Loaded load={load}>
        {({ briefing: { insights } }) =>
          insights.length ? (
            <Accordion defaultValue={insights[0]?.key} variant="filled" mx={-8}>
              {insights.map((insight) => (
                <Item key={insight.key} insight={insight} />
              ))}
            </Accordion>
          ) : (
            <Empty title="Nothing needs your attention" />
          )
        }
      </Loaded>
    </Panel>
  );
}

function Item({ insight }: { insight: Insight }) {
  return (
    <Accordion.Item value={insight.key}>
      <Accordion.Control px="xs">
        <Group gap="xs" wrap="nowrap" align="baseline">
          <SeverityBadge severity={insight.severity} />
          <Text span size="sm" fw={500}>
            {insight.title}
          </Text>
        </Group>
      </Accordion.Control>
      <Accordion.Panel>
        <Stack gap="xs" fz="sm">
          <Text inherit>{insight.whatHappened}</Text>
          <Text inherit>
            <b>Why it matters.</b> {insight.why}
          </Text>
          <Text inherit>
            <b>What to do.</b> {insight.whatToDo}
          </Text>
          {insight.entity && <EntityLink entity={insight.entity} />}
          <Citations citations={insight.citations} />
        </Stack>
      </Accordion.Panel>
    </Accordion.Item>
  );
}
