import { Alert, Blockquote } from "@mantine/core";
import type { MemoryOrigin, ShareShownFragment } from "../../api/generated";
import { label, percent } from "../../format";
import { EntityLink } from "../../parts/Links";
import { fieldOf } from "./fieldOf";
import { Fact, Facts, Section } from "./layout";

const ORIGINS: Record<MemoryOrigin, string> = {
  PERSON: "Its author’s own words",
  ASSISTANT: "An answer of Twin’s",
  NOTE: "A note or an activity",
  DOCUMENT: "A document",
  API_KEY: "A program, with its author’s API key",
};

export function Share({ share }: { share: ShareShownFragment }) {
  const { subject, claim, conflict } = share;
  const field = claim && fieldOf(subject, claim.field);
  return (
    <Section title="What the team would read">
      <Blockquote p="sm" fz="sm" className="inbox-prose">
        {share.text}
      </Blockquote>
      <Facts>
        <Fact name="Kind">{label(share.memoryKind)}</Fact>
        <Fact name="About">{subject && <EntityLink entity={subject} />}</Fact>
        <Fact name="From">{ORIGINS[share.origin]}</Fact>
        <Fact name="Confidence">{percent(share.confidence)}</Fact>
        <Fact name="It claims">{field && `${field.title}: ${field.write(claim.value)}`}</Fact>
        <Fact name="Message">{share.message}</Fact>
      </Facts>
      {conflict && (
        <Alert color="yellow" py="xs" role="note">
          The record says {field?.write(conflict.truth)}. While they differ, sharing this raises a
          signal.
        </Alert>
      )}
    </Section>
  );
}
