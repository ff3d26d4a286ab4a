import { Anchor, Timeline as Line, NativeSelect, Text } from "@mantine/core";
import { Activity, Link2, Pencil, ShieldAlert } from "lucide-react";
import { useState } from "react";
import * as api from "../../api/generated";
import { usePages } from "../../api/usePages";
import { useFeed } from "../../api/useStream";
import { label } from "../../format";
import { Ago } from "../../parts/Ago";
import { PageLink } from "../../parts/Links";
import { Loaded } from "../../parts/Loaded";
import { Pager } from "../../parts/Pager";
import { Panel } from "../../parts/Panel";
import { paths } from "../../paths";
import { written } from "../../values";
import { useAsOf } from "./AsOf";
import type { Sections } from "./useOverview";

type Entry = NonNullable<api.EntityTimelineQuery["entity360"]>["timeline"]["edges"][number]["node"];

const ICONS = { ENTITY: Pencil, RELATION: Link2, SIGNAL: Activity, FINDING: ShieldAlert };
const PAGES = { RELATION: paths.entity, FINDING: paths.finding, ENTITY: null, SIGNAL: null };
// One import can link hundreds of records, which would bury the rest.
const VIEWS: Record<string, api.TimelineKind[] | null> = {
  "Main events": ["ENTITY", "SIGNAL", "FINDING"],
  "Its own changes": ["ENTITY"],
  Links: ["RELATION"],
  Everything: null,
};

export function Timeline({ overview: { entity, signals }, asOf }: Sections) {
  const [view, setView] = useState("Main events");
  const load = usePages(api.EntityTimelineDocument, { id: entity.id, asOf, kinds: VIEWS[view] });
  useFeed(api.SignalActivityDocument, asOf ? undefined : signals.feedCursor, load.reload);
  const aside = (
    <NativeSelect
      size="xs"
      aria-label="Show"
      data={Object.keys(VIEWS)}
      value={view}
      onChange={({ target }) => setView(target.value)}
    />
  );
  return (
    <Panel title="Timeline" aside={aside}>
      <Loaded load={load}>
        {({ entity360 }) =>
          entity360?.timeline.edges.length ? (
            <>
              <Line bulletSize={24} lineWidth={1}>
                {entity360.timeline.edges.map(({ cursor, node }) => {
                  const Icon = ICONS[node.kind];
                  return (
                    <Line.Item key={cursor} bullet={<Icon size={12} />} mt="sm">
                      <Happening entry={node} fields={entity.definition.fields} />
                    </Line.Item>
                  );
                })}
              </Line>
              <Pager turning={load.turning} pageInfo={entity360.timeline.pageInfo} />
            </>
          ) : (
            <Text size="sm" c="dimmed">
              Nothing of this kind has happened.
            </Text>
          )
        }
      </Loaded>
    </Panel>
  );
}

function Happening({ entry, fields }: { entry: Entry; fields: api.FieldShapeFragment[] }) {
  const { at, kind, summary, subjectId, version } = entry;
  const [asOf, setAsOf] = useAsOf();
  const changes = version?.change === "CREATED" ? [] : (version?.fieldChanges ?? []);
  const path = PAGES[kind]?.(subjectId);
  return (
    <>
      <Text size="sm" lineClamp={3}>
        {path ? (
          <PageLink to={path} c="inherit">
            {summary}
          </PageLink>
        ) : (
          summary
        )}
      </Text>
      {changes.map(({ field: name, before, after }) => {
        const field = fields.find((one) => one.name === name);
        return (
          field && (
            <Text key={name} size="xs" lineClamp={2}>
              {field.title}: {written(field.kind, before)} → <b>{written(field.kind, after)}</b>
            </Text>
          )
        );
      })}
      <Text size="xs" c="dimmed">
        {(kind === "SIGNAL" || kind === "FINDING") && `${label(kind)}, `}
        <Ago at={at} />
        {version?.rolledBack && ", since rolled back"}
        {version && at !== asOf && (
          <Anchor component="button" inherit ml="xs" onClick={() => setAsOf(at)}>
            View as it was then
          </Anchor>
        )}
      </Text>
    </>
  );
}
