/** What is going on around an entity, and what people have said of it. */
import { Badge, Progress, Text } from "@mantine/core";
import { date, label, number } from "../../format";
import { Ago } from "../../parts/Ago";
import { EntityLink } from "../../parts/Links";
import { SignalRow } from "../../parts/SignalRow";
import { DocumentLink } from "../DocumentLink";
import { Item, ListPanel } from "./ListPanel";
import type { Sections } from "./useOverview";

export function Signals({ overview: { entity, signals }, turningOf, asOf }: Sections) {
  return (
    <ListPanel title="Signals" list={signals} turning={turningOf("signals")}>
      {(signal) => (
        <SignalRow
          key={signal.id}
          signal={signal.entity?.id === entity.id ? { ...signal, entity: null } : signal}
          readOnly={Boolean(asOf)}
        />
      )}
    </ListPanel>
  );
}

export function Goals({ overview, turningOf }: Sections) {
  return (
    <ListPanel title="Goals" list={overview.goals} turning={turningOf("goals")}>
      {({ status, dueDate, progress, ...goal }) => (
        <Item
          key={goal.id}
          details={
            <>
              {status && <Badge color="gray">{status}</Badge>}
              {dueDate && <span>Due {date(dueDate)}</span>}
              {progress != null && (
                <>
                  <Progress value={progress} size="sm" w={64} aria-label="Progress" />
                  {number(progress)}%
                </>
              )}
            </>
          }
        >
          <EntityLink entity={goal} fw={500} />
        </Item>
      )}
    </ListPanel>
  );
}

export function Memories({ overview, turningOf }: Sections) {
  return (
    <ListPanel title="Memories" list={overview.memories} turning={turningOf("memories")}>
      {({ id, kind, text, shared, author, createdAt }) => (
        <Item
          key={id}
          details={
            <>
              <Badge color="gray">{label(kind)}</Badge>
              <span>
                {shared ? author?.name : "Only you"}
                {(author || !shared) && ", "}
                <Ago at={createdAt} />
              </span>
            </>
          }
        >
          {text}
        </Item>
      )}
    </ListPanel>
  );
}

export function Context({ overview, turningOf }: Sections) {
  return (
    <ListPanel title="Notes and activity" list={overview.context} turning={turningOf("context")}>
      {(record) => {
        const said = record.fields as Partial<Record<string, string>>;
        const at = said.occurred_at ?? said.starts_at ?? said.created_at ?? record.firstSeenAt;
        return (
          <Item
            key={record.id}
            details={
              <>
                <Badge color="gray">{said.activity_type ?? record.definition.title}</Badge>
                <Ago at={at} />
              </>
            }
          >
            <EntityLink entity={record} fw={500} />
            <Text inherit lineClamp={3}>
              {said.body ?? said.description}
            </Text>
          </Item>
        );
      }}
    </ListPanel>
  );
}

export function Documents({ overview, turningOf }: Sections) {
  return (
    <ListPanel title="Documents" list={overview.documents} turning={turningOf("documents")}>
      {(document) => (
        <Item
          key={document.id}
          details={
            <span>
              Added <Ago at={document.createdAt} />
            </span>
          }
        >
          <DocumentLink document={document} />
        </Item>
      )}
    </ListPanel>
  );
}
