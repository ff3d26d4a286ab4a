/** What can reach an entity, what it can reach, and what is wrong with that. */
import { Badge, Group } from "@mantine/core";
import { ArrowRight } from "lucide-react";
import { Fragment } from "react";
import { count, number } from "../../format";
import { Ago } from "../../parts/Ago";
import { EntityLink, PageLink } from "../../parts/Links";
import { SeverityBadge } from "../../parts/SeverityBadge";
import { paths } from "../../paths";
import { Item, ListPanel } from "./ListPanel";
import type { Sections } from "./useOverview";

const MOST_ACTIONS = 6;

const some = (shown: string[], total: number) =>
  shown.join(", ") + (total > shown.length ? ` and ${number(total - shown.length)} more` : "");

export function Findings({ overview, turningOf }: Sections) {
  return (
    <ListPanel title="Findings" list={overview.findings} turning={turningOf("findings")}>
      {({ id, severity, explanation, openedAt, path }) => (
        <Item
          key={id}
          details={
            <>
              <SeverityBadge severity={severity} />
              {path && <span>On the path to {path.resource.name}</span>}
              <PageLink to={paths.finding(id)}>See the evidence</PageLink>
              <Ago at={openedAt} />
            </>
          }
        >
          {explanation}
        </Item>
      )}
    </ListPanel>
  );
}

export function ReachedBy({ overview, turningOf }: Sections) {
  const title = "Automations that reach its data";
  return (
    <ListPanel title={title} list={overview.reachedBy} turning={turningOf("reachedBy")}>
      {({ automation, resources: { nodes, totalCount }, ownerless, callsModel, callsOutside }) => (
        <Item
          key={automation.id}
          details={`Through ${some(
            nodes.map(({ name }) => name),
            totalCount,
          )}`}
        >
          <Group gap="xs">
            <EntityLink entity={automation} fw={500} />
            {ownerless && <Badge color="orange">No owner</Badge>}
            {callsModel && <Badge color="yellow">Calls a language model</Badge>}
            {callsOutside && !callsModel && <Badge color="gray">Calls an outside host</Badge>}
          </Group>
        </Item>
      )}
    </ListPanel>
  );
}

export function AuthorityPaths({ overview, turningOf }: Sections) {
  const { entity, blastRadius: reach } = overview;
  const lead =
    reach &&
    `It can reach ${count(reach.resourceCount, "resource")}, ${number(reach.sensitiveCount)} sensitive.`;
  return (
    <ListPanel
      title="Access"
      lead={lead}
      list={overview.authorityPaths}
      turning={turningOf("authorityPaths")}
    >
      {({ id, workload, identity, resource, actions, conditional, lastUsedAt }) => {
        const steps = [
          workload,
          ...(identity && identity.id !== workload.id ? [identity] : []),
          resource,
        ];
        return (
          <Item
            key={id}
            details={
              <>
                <span>{some(actions.slice(0, MOST_ACTIONS), actions.length)}</span>
                {conditional && <Badge color="gray">Conditional</Badge>}
                {lastUsedAt && (
                  <span>
                    Last used <Ago at={lastUsedAt} />
                  </span>
                )}
              </>
            }
          >
            <Group gap={6}>
              {steps.map((step, index) => (
                <Fragment key={step.id}>
                  {index > 0 && <ArrowRight size={13} role="img" aria-label="to" />}
                  {step.id === entity.id ? <span>{step.name}</span> : <EntityLink entity={step} />}
                </Fragment>
              ))}
            </Group>
          </Item>
        );
      }}
    </ListPanel>
  );
}
