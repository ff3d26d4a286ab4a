import { Button, Grid, Stack, Text } from "@mantine/core";
import { MessageSquareText } from "lucide-react";
import { useParams } from "react-router";
import { SignalActivityDocument } from "../api/generated";
import { useFeed } from "../api/useStream";
import { time } from "../format";
import { Ago } from "../parts/Ago";
import { Empty } from "../parts/Empty";
import { PageLink } from "../parts/Links";
import { Loaded } from "../parts/Loaded";
import { NotFound } from "../parts/NotFound";
import { Page } from "../parts/Page";
import { useWorkspace } from "../shell/workspace";
import { AsOfInput, PastNotice, useAsOf } from "./overview/AsOf";
import { AuthorityPaths, Findings, ReachedBy } from "./overview/access";
import { Context, Documents, Goals, Memories, Signals } from "./overview/context";
import { Fields } from "./overview/Fields";
import { KeyFigures } from "./overview/KeyFigures";
import { Notices } from "./overview/Notices";
import { Related } from "./overview/Related";
import { SourceRecords } from "./overview/SourceRecords";
import { Timeline } from "./overview/Timeline";
import { type Sections, useListPath, useOverview } from "./overview/useOverview";

export default function Entity() {
  const { id = "" } = useParams();
  return <Entity360 key={id} id={id} />;
}

function Entity360({ id }: { id: string }) {
  const [asOf] = useAsOf();
  const { load, turningOf } = useOverview(id, asOf);
  const { askTwin } = useWorkspace();
  const listPath = useListPath();
  const { today, entity360: overview } = load.data ?? {};
  useFeed(SignalActivityDocument, asOf ? undefined : overview?.signals.feedCursor, load.reload);

  if (!today) {
    return <Loaded load={load}>{() => <NotFound what="record" />}</Loaded>;
  }
  const type = overview?.entity.definition;
  const list = type && listPath(type.name);
  const synced = overview?.freshness?.syncedAt;
  return (
    <Page
      title={(overview?.entity ?? today).name}
      above={
        <Text size="sm" c="dimmed">
          {list ? <PageLink to={list}>{type.title}</PageLink> : type?.title}
        </Text>
      }
      subtitle={
        synced && (
          <>
            Last synced <Ago at={synced} />
          </>
        )
      }
      actions={
        <>
          <AsOfInput />
          <Button leftSection={<MessageSquareText size={16} />} onClick={() => askTwin(today)}>
            Ask Twin
          </Button>
        </>
      }
    >
      <PastNotice />
      <Loaded load={load}>
        {() =>
          overview ? (
            <Body asked={id} overview={overview} turningOf={turningOf} asOf={asOf} />
          ) : (
            <Empty title="Spine did not know of it yet">
              It was first seen on {time(today.firstSeenAt)}.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Body({ asked, ...sections }: Sections & { asked: string }) {
  return (
    <>
      <Notices asked={asked} {...sections} />
      <KeyFigures {...sections} />
      <Grid>
        <Grid.Col span={{ base: 12, lg: 7.5 }}>
          <Stack>
            <Fields {...sections} />
            <Signals {...sections} />
            <Findings {...sections} />
            <Related {...sections} />
            <ReachedBy {...sections} />
            <AuthorityPaths {...sections} />
          </Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, lg: 4.5 }}>
          <Stack>
            <Goals {...sections} />
            <Memories {...sections} />
            <Context {...sections} />
            <Documents {...sections} />
            <Timeline {...sections} />
            <SourceRecords {...sections} />
          </Stack>
        </Grid.Col>
      </Grid>
    </>
  );
}
