import { List } from "@mantine/core";
import type { CitedFragment } from "../api/generated";
import { paths } from "../paths";
import { PageLink } from "./Links";

function pathOf(source: CitedFragment["source"]) {
  if ("type" in source) return paths.entity(source.id);
  if ("revision" in source) return paths.inboxItem(source.id);
  if (source.__typename === "Finding") return paths.finding(source.id);
  if (source.__typename === "FindingGroup") return paths.findingGroup(source.id);
  if (source.__typename === "Sync") return paths.sync(source.id);
  if ("findingGroup" in source && source.findingGroup)
    return paths.findingGroup(source.findingGroup.id);
  if ("entity" in source && source.entity) return paths.entity(source.entity.id);
}

/** Each leads to its page, if the console has one. */
export function Citations({ citations }: { citations: CitedFragment[] }) {
  return (
    <List size="xs" listStyleType="none" spacing={2} c="dimmed" p={0}>
      {citations
        .toSorted((a, b) => a.number - b.number)
        .map(({ number, title, source }) => {
          const path = pathOf(source);
          return (
            <List.Item key={number}>
              [{number}] {path ? <PageLink to={path}>{title}</PageLink> : title}
            </List.Item>
          );
        })}
    </List>
  );
}
