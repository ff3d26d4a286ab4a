import { Group, Paper, Stack, Title } from "@mantine/core";
import { useEffect, useId, useRef, useState } from "react";
import { useNavigationType } from "react-router";
import * as api from "../api/generated";
import { useLoad } from "../api/useLoad";
import { useFeed } from "../api/useStream";
import { Ago } from "../parts/Ago";
import { Loaded } from "../parts/Loaded";
import { NoSuch } from "../parts/NotFound";
import { Decision } from "./Decision";
import { isOpen, KINDS } from "./kinds";
import { Outcome } from "./Outcome";
import { Preview } from "./previews/Preview";
import { Run } from "./Run";
import { Standing } from "./Standing";

type Props = { id: string; feedCursor: string; onSettled: () => void };

export function Detail({ id, feedCursor, onSettled }: Props) {
  const load = useLoad(api.InboxItemDocument, { id });
  useFeed(api.QueueChangesDocument, feedCursor, load.reload);
  return (
    <Loaded load={load}>
      {({ node }) =>
        node && "revision" in node ? (
          <Item item={node} reload={load.reload} onSettled={onSettled} />
        ) : (
          <NoSuch what="item" />
        )
      }
    </Loaded>
  );
}

type ItemProps = { item: api.ReviewedFragment; reload: () => void; onSettled: () => void };

function Item({ item, reload, onSettled }: ItemProps) {
  const titleId = useId();
  const title = useRef<HTMLHeadingElement>(null);
  const focusTitle = () => title.current?.focus({ preventScroll: true });
  // One that opens by itself must not take the focus from a filter.
  const wasAskedFor = useNavigationType() === "PUSH";
  // biome-ignore lint/correctness/useExhaustiveDependencies: only as it opens
  useEffect(
    () => void ((wasAskedFor || document.activeElement === document.body) && focusTitle()),
    [],
  );

  // Choices are for the revision on which they were made.
  const [chosen, setChosen] = useState<{ revision: number; merge: api.MergeInput }>();
  const merge = chosen?.revision === item.revision ? chosen.merge : undefined;

  return (
    <Paper component="article" aria-labelledby={titleId}>
      <Stack p="md" gap="lg">
        <Stack gap={6}>
          <Title
            order={2}
            size="1.15rem"
            id={titleId}
            ref={title}
            tabIndex={-1}
            className="inbox-title"
          >
            {item.title}
          </Title>
          <Group gap="2 12" fz="xs" c="dimmed">
            <Standing item={item} />
            <span>
              {KINDS[item.kind].name} from {item.proposer?.name ?? "Spine"},{" "}
              <Ago at={item.createdAt} />
            </span>
            {isOpen(item) && item.expiresAt && (
              <span>
                Expires <Ago at={item.expiresAt} />
              </span>
            )}
          </Group>
        </Stack>
        {item.status !== "PENDING" && <Outcome item={item} />}
        <Preview
          key={item.revision}
          item={item}
          merge={merge}
          onChoose={(next) => setChosen({ revision: item.revision, merge: next })}
        />
      </Stack>
      <Decision
        item={item}
        merge={merge}
        onRefused={reload}
        onDecided={(canRun) => {
          focusTitle();
          if (!canRun) onSettled();
        }}
      />
      {"state" in item && item.state === "READY" && (
        <Run key={item.revision} action={item} onStarted={focusTitle} />
      )}
    </Paper>
  );
}
