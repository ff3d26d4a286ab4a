import { Group, Progress, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { ClaimedFragment, FieldShapeFragment } from "../../api/generated";
import { label } from "../../format";
import { Ago } from "../../parts/Ago";
import { Panel } from "../../parts/Panel";
import { written } from "../../values";
import { has, referenceIn, Value } from "../Value";
import "./overview.css";
import type { Overview, Sections } from "./useOverview";

export function Fields({ overview }: Sections) {
  const { entity, completeness } = overview;
  const { fields } = entity.definition;
  const rows = fields.flatMap((field) => {
    const said = whatIsSaid(overview, field);
    return said ? <Row key={field.name} overview={overview} field={field} {...said} /> : [];
  });
  const missing = fields.filter(({ name }) => completeness?.missing.includes(name));
  const doubts = entity.sanityFlags.filter(({ field }) => !field);
  if (!rows.length && !missing.length) return null;
  const percent = Math.round((completeness?.score ?? 0) * 100);
  const aside = completeness && (
    <Group gap="xs" fz="xs" c="dimmed">
      <Progress value={percent} w={64} size="sm" aria-label="Completeness" />
      {percent}% complete
    </Group>
  );
  return (
    <Panel title="Details" aside={aside}>
      <dl className="facts">{rows}</dl>
      {missing.length > 0 && (
        <Text size="xs" c="dimmed" mt="xs">
          Missing: {missing.map(({ title }) => title).join(", ")}
        </Text>
      )}
      {doubts.map(({ code, remark }) => (
        <Remark key={code + remark} isWarning>
          In doubt: {remark ?? label(code).toLowerCase()}
        </Remark>
      ))}
    </Panel>
  );
}

/** Undefined if the field needs no row. A reference has one row, whichever fields name it. */
function whatIsSaid({ entity, truth, suggestedChanges }: Overview, { name }: FieldShapeFragment) {
  const naming = referenceIn(entity, name)?.fields ?? [name];
  if (name !== naming.at(-1)) return;
  const about = ({ field }: { field: string | null }) => naming.includes(field ?? "");
  const truths = truth.filter(about);
  const said = {
    truth: truths.at(-1),
    rivals: truths.findLast(({ rivals }) => rivals.length)?.rivals ?? [],
    suggestions: suggestedChanges.filter(about),
    notes: entity.fieldNotes.filter(about),
    flags: entity.sanityFlags.filter(about),
  };
  const isRemarked = said.rivals.length + said.suggestions.length + said.flags.length > 0;
  // The page's title is the name.
  if (isRemarked || (name !== "name" && (said.truth || has(entity, name)))) return said;
}

type RowProps = NonNullable<ReturnType<typeof whatIsSaid>> & {
  overview: Overview;
  field: FieldShapeFragment;
};

const whose = (claim: ClaimedFragment) =>
  claim.byPerson ? "An edit in Spine" : claim.sourceSystem;

function Row({ overview: { entity }, field, truth, rivals, suggestions, notes, flags }: RowProps) {
  return (
    <div>
      <dt>{field.title}</dt>
      <dd className="value">
        {has(entity, field.name) ? <Value entity={entity} field={field} /> : <i>Empty</i>}
      </dd>
      {truth && (
        <dd className="source">
          {whose(truth.source)}, <Ago at={truth.changedAt ?? truth.source.observedAt} />
        </dd>
      )}
      <dd className="remarks">
        {rivals.map((rival) => (
          <Remark key={rival.connectorId + rival.entityId} isWarning>
            {whose(rival)} says <b>{written(field.kind, rival.value)}</b>,{" "}
            <Ago at={rival.observedAt} />
          </Remark>
        ))}
        {suggestions.map(({ sourceId, value, quote }) => (
          <Remark key={sourceId} isWarning>
            May now be <b>{written(field.kind, value)}</b>: “{quote}”
          </Remark>
        ))}
        {flags.map(({ code, remark }) => (
          <Remark key={code} isWarning>
            In doubt: {remark ?? label(code).toLowerCase()}
          </Remark>
        ))}
        {notes.map((note) => (
          <Remark key={note.field}>
            {label(note.kind)}: {note.raw && `“${note.raw}”, `}
            {note.message}
          </Remark>
        ))}
      </dd>
    </div>
  );
}

function Remark({ isWarning, children }: { isWarning?: boolean; children: ReactNode }) {
  const colour = isWarning ? "var(--mantine-color-yellow-light-color)" : "dimmed";
  return (
    <Text size="xs" c={colour} mt={2}>
      {children}
    </Text>
  );
}
