import { Checkbox, Radio, Stack, Table, Text } from "@mantine/core";
import type { MergeInput, MergeResultFragment, MergeShownFragment } from "../../api/generated";
import { referenceIn, valueIn } from "../../entities/Value";
import { EntityLink } from "../../parts/Links";
import { fieldOf } from "./fieldOf";
import { Section } from "./layout";

type Duplicate = MergeShownFragment["entities"][number];
type Props = {
  records: Duplicate[];
  outcome: MergeResultFragment;
  choice: MergeInput;
  onChoose?: (choice: MergeInput) => void;
};

export function SideBySide({ records, outcome, choice, onChoose }: Props) {
  const chosen = records.filter(({ id }) => choice.entityIds?.includes(id) ?? true);
  const survivorId = choice.survivorId ?? outcome.survivor.id;

  function toggle(record: Duplicate) {
    const ids = records
      .filter((one) => chosen.includes(one) !== (one === record))
      .map(({ id }) => id);
    onChoose?.({
      entityIds: ids,
      survivorId: choice.survivorId === record.id ? null : choice.survivorId,
      winners: choice.winners?.filter(({ entityId }) => entityId !== record.id),
    });
  }

  return (
    <Section title="Side by side">
      <Text size="xs" c="dimmed">
        Shaded rows differ: the marked value wins. The merged record has every other value too.
      </Text>
      <Table.ScrollContainer
        type="native"
        minWidth={records.length > 2 ? 110 + 165 * records.length : 0}
        tabIndex={0}
      >
        <Table layout="fixed" horizontalSpacing={6} className="inbox-compared">
          <Table.Thead>
            <Table.Tr bg="white">
              <Table.Td />
              {records.map((record) => (
                <Table.Th key={record.id} scope="col">
                  <Stack gap={4} fw={400}>
                    <EntityLink entity={record} fw={600} lineClamp={2} />
                    <Text size="xs" c="dimmed" truncate>
                      {record.sourceSystem}, {record.sourceId}
                    </Text>
                    {onChoose && records.length > 2 && (
                      <Checkbox
                        size="xs"
                        label="Include"
                        checked={chosen.includes(record)}
                        disabled={chosen.includes(record) && chosen.length === 2}
                        onChange={() => toggle(record)}
                      />
                    )}
                    <Radio
                      size="xs"
                      name="survivor"
                      label="Survives"
                      checked={record.id === survivorId}
                      disabled={!(onChoose && chosen.includes(record))}
                      onChange={() => onChoose?.({ ...choice, survivorId: record.id })}
                    />
                  </Stack>
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {outcome.fields.map((truth) => (
              <Row key={truth.field} {...{ truth, outcome, records, chosen, choice, onChoose }} />
            ))}
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
    </Section>
  );
}

type RowProps = Props & {
  truth: MergeResultFragment["fields"][number];
  chosen: Duplicate[];
};

function Row({ truth, outcome, records, chosen, choice, onChoose }: RowProps) {
  const { field, value, source } = truth;
  const { title, write } = fieldOf(outcome.survivor, field);
  const inWords = (record: Duplicate) =>
    referenceIn(record, field)?.entity.name ?? write(valueIn(record, field));
  const spelt = (record: Duplicate) => JSON.stringify(valueIn(record, field));
  const rivals = chosen.filter(spelt);
  // A member's edit can win by emptying the field.
  const differs = rivals.some((one) => spelt(one) !== JSON.stringify(value));
  const agreeing = rivals.filter((one) => spelt(one) === JSON.stringify(value));
  const winnerId =
    choice.winners?.find((one) => one.field === field)?.entityId ??
    (agreeing.find(({ id }) => id === source.entityId) ?? agreeing[0])?.id;
  const otherWinners = choice.winners?.filter((one) => one.field !== field) ?? [];
  return (
    <Table.Tr bg={differs ? "yellow.0" : "white"}>
      <Table.Th scope="row" fw={400} c="dimmed">
        {title}
      </Table.Th>
      {records.map((record) => (
        <Table.Td key={record.id} c={rivals.includes(record) ? undefined : "dimmed"}>
          {differs && rivals.includes(record) ? (
            <Radio
              size="xs"
              name={`winner of ${field}`}
              label={inWords(record)}
              checked={record.id === winnerId}
              disabled={!onChoose}
              onChange={() =>
                onChoose?.({
                  ...choice,
                  winners: [...otherWinners, { field, entityId: record.id }],
                })
              }
            />
          ) : spelt(record) ? (
            inWords(record)
          ) : (
            "–"
          )}
        </Table.Td>
      ))}
    </Table.Tr>
  );
}
