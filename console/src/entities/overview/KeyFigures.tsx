import { Paper, SimpleGrid, Text } from "@mantine/core";
import { isFigure } from "../../values";
import { has, Value } from "../Value";
import type { Sections } from "./useOverview";

const MOST = 4;

/** Its most telling amounts, scores and dates. One alone is no summary. */
export function KeyFigures({ overview: { entity } }: Sections) {
  const fields = entity.definition.columns
    .filter(({ name, kind }) => (isFigure(kind) || kind === "DATE") && has(entity, name))
    .slice(0, MOST);
  if (fields.length < 2) return null;
  return (
    <Paper p="md">
      <SimpleGrid component="dl" m={0} cols={{ base: 2, sm: MOST }}>
        {fields.map((field) => (
          <div key={field.name}>
            <Text component="dt" size="xs" c="dimmed">
              {field.title}
            </Text>
            <Text component="dd" fz={{ base: 18, sm: 22 }} fw={600}>
              <Value entity={entity} field={field} />
            </Text>
          </div>
        ))}
      </SimpleGrid>
    </Paper>
  );
}
