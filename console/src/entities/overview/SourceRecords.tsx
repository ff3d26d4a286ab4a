import { Text } from "@mantine/core";
import { Ago } from "../../parts/Ago";
import { Panel } from "../../parts/Panel";
import { Item } from "./ListPanel";
import type { Sections } from "./useOverview";

export function SourceRecords({ overview: { freshness, merges } }: Sections) {
  if (!freshness) return null;
  const merged = merges.at(-1);
  const aside = merged && (
    <Text size="xs" c="dimmed">
      Merged <Ago at={merged.mergedAt} />
    </Text>
  );
  return (
    <Panel title="Source records" aside={aside}>
      <div className="rows">
        {freshness.sources.map(({ byPerson, sourceSystem, sourceId, ...source }) => (
          <Item
            key={[source.connectorId, sourceSystem, sourceId].join()}
            details={
              <span>
                Changed <Ago at={source.changedAt} />
                {!byPerson && (
                  <>
                    , synced <Ago at={source.syncedAt} />
                  </>
                )}
              </span>
            }
          >
            {byPerson ? "Edits in Spine" : `${sourceSystem}: ${sourceId}`}
          </Item>
        ))}
      </div>
    </Panel>
  );
}
