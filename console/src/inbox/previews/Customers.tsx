import { Group, Text } from "@mantine/core";
import type { AffectedFragment } from "../../api/generated";
import { count, number, sums } from "../../format";
import { EntityLink } from "../../parts/Links";
import { Section } from "./layout";

export function Customers({ exposure }: { exposure: AffectedFragment | null }) {
  if (!exposure) return null;
  const { accountCount, arr, accounts } = exposure;
  const unlisted = accountCount - accounts.nodes.length;
  return (
    <Section title="Customers affected">
      <Text size="sm">
        {accountCount ? count(accountCount, "customer") : "None that Spine knows of"}
        {arr?.length ? `, with ${sums(arr)} of ARR` : ""}.
      </Text>
      {accountCount > 0 && (
        <Group gap="2 16" fz="sm">
          {accounts.nodes.map((account) => (
            <EntityLink key={account.id} entity={account} />
          ))}
          {unlisted > 0 && <span>and {number(unlisted)} more</span>}
        </Group>
      )}
    </Section>
  );
}
