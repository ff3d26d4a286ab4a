import { Blockquote, Code, Text } from "@mantine/core";
import type { ActionProgressFragment, ActionShownFragment } from "../../api/generated";
import { date, label } from "../../format";
import { EntityLink, PageLink } from "../../parts/Links";
import { paths } from "../../paths";
import { Customers } from "./Customers";
import { fieldOf } from "./fieldOf";
import { Fact, Facts, Section } from "./layout";
import { Progress } from "./Progress";

const QUOTE_FATES = {
  STANDS: "",
  CHANGED: " Its source no longer has these words.",
  GONE: " Its source is gone.",
};

export function Action({ action }: { action: ActionShownFragment & ActionProgressFragment }) {
  const { subject, citation, findingId } = action;
  // Any parameter that has no place of its own below is shown as it is.
  const { connector, assignee, field, value, body, data, due_date, ...texts } =
    action.parameters as Record<string, unknown>;
  const changed = typeof field === "string" ? fieldOf(subject, field) : undefined;
  return (
    <>
      <Progress action={action} />
      <Section title="What it does">
        <Facts>
          <Fact name="Where">{destinationOf(action)}</Fact>
          <Fact name="Record">{subject && <EntityLink entity={subject} />}</Fact>
          <Fact name="Field">{changed?.title}</Fact>
          <Fact name="Old value">{changed?.write(action.before)}</Fact>
          <Fact name="New value">{changed?.write(value)}</Fact>
          <Fact name="Old owner">
            {"owner" in texts && typeof action.before === "string" && action.before}
          </Fact>
          {Object.entries(texts).map(([name, text]) => (
            <Fact key={name} name={label(name)}>
              {text !== null && String(text)}
            </Fact>
          ))}
          <Fact name="Text">{typeof body === "string" && body}</Fact>
          <Fact name="Due">{typeof due_date === "string" && date(due_date)}</Fact>
          <Fact name="Assignee">{action.assignee?.name}</Fact>
          <Fact name="Data">
            {Boolean(data) && (
              <Code block className="inbox-prose">
                {JSON.stringify(data, null, 2)}
              </Code>
            )}
          </Fact>
        </Facts>
      </Section>
      <Section title="Why">
        <Text size="sm" className="inbox-prose">
          {action.reason}
        </Text>
        {citation && (
          <Blockquote p="sm" fz="sm">
            {citation.quote}
            <Text size="xs" c="dimmed" mt={4}>
              Quoted from {date(citation.statedAt)}.{QUOTE_FATES[citation.status]}
            </Text>
          </Blockquote>
        )}
        {findingId && (
          <PageLink to={paths.finding(findingId)} fz="sm">
            The finding that it is meant to fix
          </PageLink>
        )}
      </Section>
      <Customers exposure={action.exposure} />
    </>
  );
}

function destinationOf({ connectorId, connector }: ActionShownFragment) {
  if (!connectorId) return "In Spine. Nothing is sent anywhere else.";
  if (!connector) return `${connectorId}, which has been disconnected`;
  const { url } = connector.settings as { url?: string };
  return `${connector.vendor.label}: ${url ?? connector.accountName ?? connectorId}`;
}
