import { Box, Flex, Kbd, Text } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { useEffect, useEffectEvent } from "react";
import { useNavigate, useParams } from "react-router";
import { PageLink } from "../parts/Links";
import { Loaded } from "../parts/Loaded";
import { Page } from "../parts/Page";
import { paths } from "../paths";
import { Detail } from "./Detail";
import { Filters } from "./Filters";
import { List } from "./List";
import { useKeys } from "./useKeys";
import { useQueue } from "./useQueue";
import "./inbox.css";

export default function Inbox() {
  const { id } = useParams();
  const navigate = useNavigate();
  const queue = useQueue();
  const { rows, addressOf, turning } = queue;
  const isWide = useMediaQuery("(width >= 70em)", false, { getInitialValueInEffect: false });
  const showsList = isWide || !id;

  // The open item is always the one in the address, so a live list cannot swap it for another.
  const firstId = isWide && !id && !queue.fetching ? rows[0]?.id : undefined;
  const pin = useEffectEvent((first: string) => navigate(addressOf(first), { replace: true }));
  useEffect(() => void (firstId && pin(firstId)), [firstId]);

  function move(step: 1 | -1) {
    // Keys can come faster than items open, and the address is ahead of `id` until they have.
    const from = rows.findIndex((row) => location.hash.includes(paths.inboxItem(row.id)));
    const row = rows[from < 0 ? 0 : from + step];
    const pageInfo = queue.data?.hitlQueue.pageInfo;
    if (row) return navigate(addressOf(row.id));
    if (step > 0 && pageInfo?.hasNextPage && pageInfo.endCursor)
      turning.forward(pageInfo.endCursor);
    else if (step < 0 && turning.page) turning.back();
    else return;
    navigate(addressOf());
  }
  useKeys({ j: () => move(1), k: () => move(-1) });

  function moveOn() {
    const place = rows.findIndex((row) => row.id === id);
    const next = rows[place + 1] ?? rows[place - 1];
    if (next && !queue.showsDecided) navigate(addressOf(next.id));
  }

  const hint = isWide && rows.length > 1 && (
    <Text size="xs" c="dimmed">
      <Kbd size="xs">J</Kbd> next, <Kbd size="xs">K</Kbd> previous
    </Text>
  );
  return (
    <Page title="Inbox" actions={showsList && <Filters queue={queue} />}>
      <Loaded load={queue}>
        {({ hitlQueue }) => (
          <Flex gap="md" align="flex-start">
            {showsList && (
              <Box flex={id ? "0 0 18rem" : 1} miw={0} className={id && "inbox-beside"}>
                <List queue={queue} page={hitlQueue} openId={id} hint={hint} />
              </Box>
            )}
            {id && (
              <Box flex={1} miw={0}>
                {!showsList && (
                  <Text size="sm" mb="sm">
                    <PageLink to={addressOf()}>← All items</PageLink>
                  </Text>
                )}
                <Detail key={id} id={id} feedCursor={hitlQueue.feedCursor} onSettled={moveOn} />
              </Box>
            )}
          </Flex>
        )}
      </Loaded>
    </Page>
  );
}
