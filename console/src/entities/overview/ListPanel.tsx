import { Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { PagingFragment } from "../../api/generated";
import type { Turning } from "../../api/usePages";
import { number } from "../../format";
import { Pager } from "../../parts/Pager";
import { Panel } from "../../parts/Panel";

type Props<T> = {
  title: string;
  lead?: ReactNode;
  list: { nodes: T[]; totalCount: number; pageInfo: PagingFragment } | null;
  turning: Turning;
  children: (item: T) => ReactNode;
};

/** One of an Entity360's lists, unless it is empty. */
export function ListPanel<T>({ title, lead, list, turning, children }: Props<T>) {
  if (!list?.totalCount) return null;
  const total = (
    <Text size="xs" c="dimmed">
      {number(list.totalCount)}
    </Text>
  );
  return (
    <Panel title={title} aside={list.totalCount > 1 && total}>
      {lead && (
        <Text size="sm" c="dimmed" mb="sm">
          {lead}
        </Text>
      )}
      <div className="rows">{list.nodes.map(children)}</div>
      <Pager turning={turning} pageInfo={list.pageInfo} />
    </Panel>
  );
}

/** An item's words, with smaller ones beneath. */
export function Item({ children, details }: { children: ReactNode; details?: ReactNode }) {
  return (
    <div>
      <Text component="div" size="sm">
        {children}
      </Text>
      <Group gap="xs" mt={4} fz="xs" c="dimmed" style={{ rowGap: 2 }}>
        {details}
      </Group>
    </div>
  );
}
