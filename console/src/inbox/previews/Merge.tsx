import { Badge, Group, Text } from "@mantine/core";
import * as api from "../../api/generated";
import { useLoad } from "../../api/useLoad";
import { label, percent } from "../../format";
import { EntityLink } from "../../parts/Links";
import { Loaded } from "../../parts/Loaded";
import { Section } from "./layout";
import { SideBySide } from "./SideBySide";

type Props = {
  candidate: api.MergeShownFragment;
  isOpen: boolean;
  choice?: api.MergeInput;
  /** Undefined for somebody who may only look. */
  onChoose?: (choice: api.MergeInput) => void;
};

export function Merge({ candidate, isOpen, choice, onChoose }: Props) {
  const { id, score, reasons, entities } = candidate;
  const load = useLoad(api.MergeOutcomeDocument, { id, merge: choice }, { pause: !isOpen });
  return (
    <>
      <Section
        title={`${score > 0.99 ? `Over ${percent(0.99)}` : percent(score)} likely to be one`}
      >
        <Group gap={6}>
          {reasons.map(({ field, agreement, weight }) => (
            <Badge key={field} color={weight < 0 ? "orange" : "green"}>
              {label(`${agreement} ${field}`)}
            </Badge>
          ))}
        </Group>
      </Section>
      {isOpen ? (
        <Loaded load={load}>
          {({ node }) =>
            node?.__typename === "MergeCandidate" && node.mergePreview ? (
              <SideBySide
                records={entities}
                outcome={node.mergePreview}
                choice={choice ?? {}}
                onChoose={onChoose}
              />
            ) : (
              <Text size="sm">These records have changed, and cannot be merged as they are.</Text>
            )
          }
        </Loaded>
      ) : (
        <Section title="Records">
          {entities.map((entity) => (
            <Text key={entity.id} size="sm" c="dimmed">
              <EntityLink entity={entity} underline="always" /> from {entity.sourceSystem}
            </Text>
          ))}
        </Section>
      )}
    </>
  );
}
