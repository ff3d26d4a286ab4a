import { Group, Paper, Text, UnstyledButton } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { InboxItemsQuery } from "../api/generated";
import { number } from "../format";
import { Ago } from "../parts/Ago";
import { Empty } from "../parts/Empty";
import { Pager } from "../parts/Pager";
import { KINDS } from "./kinds";
import { Standing } from "./Standing";
import type { Queue } from "./useQueue";

type Props = { queue: Queue; page: InboxItemsQuery["hitlQueue"]; openId?: string; hint: ReactNode };

const reveal = (row: HTMLElement | null) => row?.scrollIntoView({ block: "nearest" });

export function List({
  queue: { showsDecided, kind, addressOf, turning },
  page,
  openId,
  hint,
}: Props) {
  const ofKind = kind ? " of this kind" : "";
  return (
    <>
      <Paper className="inbox-list">
        <Group justify="space-between" px="sm" py={6} mih={36}>
          <Text size="xs" c="dimmed" role="status">
            {number(page.totalCount)} {showsDecided ? "decided" : "waiting"}
          </Text>
          {hint}
        </Group>
        <nav aria-label="Items">
          {page.nodes.map((row) => (
            <UnstyledButton
              key={row.id}
              component={Link}
              to={addressOf(row.id)}
              aria-current={row.id === openId}
              ref={row.id === openId ? reveal : undefined}
            >
              <Text size="sm" fw={500} lineClamp={3}>
                {row.title}
              </Text>
              <Group gap="0 8" fz="xs" c="dimmed" mt={4}>
                {showsDecided && <Standing item={row} />}
                <span>{KINDS[row.kind].name}</span>
                <Ago at={showsDecided ? row.updatedAt : row.createdAt} />
              </Group>
            </UnstyledButton>
          ))}
          {!page.totalCount &&
            (showsDecided ? (
              <Empty title={`Nothing${ofKind} has been decided`} />
            ) : (
              <Empty title={`Nothing${ofKind} is waiting`}>
                Likely duplicates, held deletions and colleagues’ proposals appear here.
              </Empty>
            ))}
        </nav>
      </Paper>
      <Pager turning={turning} pageInfo={page.pageInfo} />
    </>
  );
}
