import { Group, Progress, Stack, Text } from "@mantine/core";
import { HeldEntitiesDocument, type HoldShownFragment } from "../../api/generated";
import { usePages } from "../../api/usePages";
import { count, label, number, percent, time } from "../../format";
import { EntityLink, PageLink } from "../../parts/Links";
import { Loaded } from "../../parts/Loaded";
import { Pager } from "../../parts/Pager";
import { paths } from "../../paths";
import { Customers } from "./Customers";
import { Fact, Facts, Section } from "./layout";

const BREAKERS: Record<string, string> = {
  entities: "Records",
  edges: "Relations",
  paths: "Authority paths",
  slow_leak: "Records, against their recent peak",
};

function nameOf(breaker: string) {
  const [family = breaker, type] = breaker.split(".");
  return (BREAKERS[family] ?? label(family)) + (type ? `: ${label(type).toLowerCase()}` : "");
}

export function Hold({ hold, isOpen }: { hold: HoldShownFragment; isOpen: boolean }) {
  const { sync, breakers, preview } = hold;
  const records = preview.byType.map(({ count: size, definition }) =>
    count(size, definition.title, definition.pluralTitle).toLowerCase(),
  );
  return (
    <>
      <Section title="Why it was held">
        <Text size="sm">
          <PageLink to={paths.sync(sync.id)} underline="always">
            The scan of {sync.connectorId} on {time(sync.scannedAt)}
          </PageLink>{" "}
          lost more than Spine believes without asking.
        </Text>
        {breakers.map(({ name, removals, total, ratio, threshold }) => (
          <Stack key={name} gap={2} fz="sm">
            <Group justify="space-between" gap="0 8">
              {nameOf(name)}
              <Text span size="xs" c="dimmed">
                {number(removals)} of {number(total)} lost: {percent(ratio)}, where{" "}
                {percent(threshold)} is allowed
              </Text>
            </Group>
            <Progress value={ratio * 100} size="xs" color="orange" aria-hidden />
          </Stack>
        ))}
      </Section>
      <Section title="What releasing it removes">
        <Facts>
          <Fact name="Records">{records.join(", ")}</Fact>
          <Fact name="Relations">{preview.edgesRemoved > 0 && number(preview.edgesRemoved)}</Fact>
          <Fact name="Authority paths">
            {preview.authorityPathsRemoved > 0 && number(preview.authorityPathsRemoved)}
          </Fact>
          <Fact name="Kept">
            {preview.entitiesUpdated > 0 &&
              `${count(preview.entitiesUpdated, "record")} that others still report or refer to`}
          </Fact>
        </Facts>
      </Section>
      <Customers exposure={hold.exposure} />
      {isOpen && records.length > 0 && <Held id={hold.id} />}
    </>
  );
}

function Held({ id }: { id: string }) {
  const load = usePages(HeldEntitiesDocument, { id });
  return (
    <Section title="Records held">
      <Loaded load={load}>
        {({ node }) =>
          node?.__typename === "DeletionHold" && (
            <Stack gap={4} fz="sm">
              {node.heldEntities.nodes.map((entity) => (
                <Group key={entity.id} justify="space-between" wrap="nowrap" align="baseline">
                  <EntityLink entity={entity} />
                  <Text span size="xs" c="dimmed" flex="none">
                    {label(entity.type)}
                  </Text>
                </Group>
              ))}
              <Pager turning={load.turning} pageInfo={node.heldEntities.pageInfo} />
            </Stack>
          )
        }
      </Loaded>
    </Section>
  );
}
