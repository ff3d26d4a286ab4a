import { Alert, Grid, Group, List, Spoiler, Stack, Text, Title } from "@mantine/core";
import { useParams } from "react-router";
import { OneFindingDocument, type OneFindingQuery } from "../api/generated";
import { useLoad } from "../api/useLoad";
import { date } from "../format";
import { Ago } from "../parts/Ago";
import { PageLink } from "../parts/Links";
import { Loaded } from "../parts/Loaded";
import { NotFound } from "../parts/NotFound";
import { Page } from "../parts/Page";
import { Panel } from "../parts/Panel";
import { SeverityBadge } from "../parts/SeverityBadge";
import { paths } from "../paths";
import { Authority } from "./Authority";
import { Customers } from "./Customers";
import { DownloadEvidence } from "./downloads";
import { Evidence } from "./Evidence";
import { allFindings } from "./FindingGroup";
import { History } from "./History";
import { StateBadges } from "./rows";
import { Triage } from "./Triage";
import { useReloadWhile } from "./useReloadWhile";

type Found = Extract<OneFindingQuery["node"], { __typename: "Finding" }>;

export default function Finding() {
  const { id = "" } = useParams();
  return <Lookup key={id} id={id} />;
}

function Lookup({ id }: { id: string }) {
  const load = useLoad(OneFindingDocument, { id });
  const finding = load.data?.node?.__typename === "Finding" ? load.data.node : undefined;
  useReloadWhile(!!finding && (!!finding.pendingTriage || !finding.evidencePack), load);
  return (
    <Loaded load={load}>
      {() =>
        finding ? (
          <Details finding={finding} reload={load.reload} />
        ) : (
          <NotFound what="finding" above={allFindings} />
        )
      }
    </Loaded>
  );
}

function Details({ finding, reload }: { finding: Found; reload: () => void }) {
  const { id, entity, group, authority } = finding;
  const isActive = finding.status === "ACTIVE";
  const triage = finding.pendingTriage ?? finding.triage;
  const [acceptance] = finding.pendingAcceptances.nodes;
  const above = (
    <Group gap={6} fz="sm" c="dimmed">
      {allFindings}/<PageLink to={paths.findingGroup(group.id)}>{group.title}</PageLink>
    </Group>
  );
  const subtitle = (
    <Group gap="xs">
      <SeverityBadge severity={finding.severity} />
      <StateBadges finding={finding} />
      <span>
        {entity.sourceSystem} · opened <Ago at={finding.openedAt} />
      </span>
    </Group>
  );
  const actions = (
    <>
      {isActive && <Triage id={id} triage={triage} isProposed={!!acceptance} onDone={reload} />}
      <DownloadEvidence id={id} disabled={!!finding.pendingTriage || !finding.evidencePack} />
    </>
  );
  return (
    <Page title={finding.title} above={above} subtitle={subtitle} actions={actions}>
      {acceptance && (
        <Alert color="blue" role="status">
          A proposal to accept this risk until {date(acceptance.until)}{" "}
          <PageLink to={paths.inboxItem(acceptance.id)} c="inherit" underline="always">
            waits for approval
          </PageLink>
          .
        </Alert>
      )}
      {authority && <Authority tree={authority} subject={entity} />}
      <Grid gap="lg">
        <Grid.Col span={{ base: 12, md: 7 }}>
          <Panel title={isActive ? "What is wrong" : "What was wrong"}>
            <Text size="sm">{finding.explanation}</Text>
            {isActive && <Advice steps={finding.advice} />}
          </Panel>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 5 }}>
          <Stack gap="lg">
            {isActive && <Customers id={id} />}
            <History finding={finding} />
          </Stack>
        </Grid.Col>
      </Grid>
      <Evidence pack={finding.evidencePack} />
    </Page>
  );
}

function Advice({ steps }: { steps: string[] }) {
  return (
    <>
      <Title order={3} mt="md" mb={6}>
        What to do
      </Title>
      <Spoiler
        maxHeight={220}
        showLabel="Show all"
        hideLabel="Show less"
        styles={{ control: { fontSize: "var(--mantine-font-size-sm)" } }}
      >
        <List type="ordered" size="sm" spacing={6} pl="xl">
          {steps.map((step) => (
            <List.Item key={step}>{step}</List.Item>
          ))}
        </List>
      </Spoiler>
    </>
  );
}
