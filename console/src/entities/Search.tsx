import {
  Badge,
  Button,
  Group,
  Highlight,
  NativeSelect,
  Paper,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useSearchParams } from "react-router";
import { SearchHitsDocument, type SearchHitsQuery, SearchScopeDocument } from "../api/generated";
import { useLoad } from "../api/useLoad";
import { usePages } from "../api/usePages";
import { count } from "../format";
import { Empty } from "../parts/Empty";
import { EntityLink } from "../parts/Links";
import { Loaded } from "../parts/Loaded";
import { Page } from "../parts/Page";
import { Pager } from "../parts/Pager";
import { DocumentLink } from "./DocumentLink";

export default function Search() {
  const [params, setParams] = useSearchParams();
  const text = params.get("text")?.trim() ?? "";
  const type = params.get("type") ?? "";
  const scope = useLoad(SearchScopeDocument, {}).data;
  const types = [{ name: "document", pluralTitle: "Documents" }, ...(scope?.entityTypes ?? [])]
    .map(({ name, pluralTitle }) => ({ value: name, label: pluralTitle }))
    .sort((one, other) => one.label.localeCompare(other.label));
  const search = (form: HTMLFormElement | null) =>
    form &&
    setParams(
      [...new FormData(form)].map(([key, value]) => [key, String(value)] as [string, string]),
    );
  const status = scope?.searchStatus;
  return (
    <Page title="Search" subtitle={status?.meaning !== "READY" && status?.message}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          search(event.currentTarget);
        }}
      >
        <Group gap="xs">
          <TextInput
            key={text}
            name="text"
            type="search"
            aria-label="Search for"
            placeholder="A name, some words or a question"
            defaultValue={text}
            maxLength={500}
            flex="1 1 20rem"
          />
          <NativeSelect
            name="type"
            aria-label="Type"
            data={[{ value: "", label: "Everything" }, ...types]}
            value={type}
            onChange={({ target }) => search(target.form)}
          />
          <Button type="submit">Search</Button>
        </Group>
      </form>
      {text && <Hits text={text} type={type} />}
    </Page>
  );
}

function Hits({ text, type }: { text: string; type: string }) {
  const load = usePages(SearchHitsDocument, { text, types: type ? [type] : null });
  const words = text.match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  return (
    <Paper component="section" aria-label="Results" p="md">
      <Loaded load={load}>
        {({ search: { nodes, totalCount, pageInfo } }) =>
          nodes.length ? (
            <>
              <Text size="xs" c="dimmed" mb="sm" role="status">
                {count(totalCount, "result")}, the best first
              </Text>
              <div className="rows">
                {nodes.map((hit) => (
                  <Hit key={hit.passage?.id ?? hit.entity?.id} hit={hit} words={words} />
                ))}
              </div>
              <Pager turning={load.turning} pageInfo={pageInfo} />
            </>
          ) : (
            <Empty title="Nothing matches">Try fewer words{type && ", or another type"}.</Empty>
          )
        }
      </Loaded>
    </Paper>
  );
}

function Hit({ hit, words }: { hit: SearchHitsQuery["search"]["nodes"][number]; words: string[] }) {
  const { entity, document, passage, snippet } = hit;
  const [isWhole, whole] = useDisclosure();
  const place = [passage?.heading, passage?.page && `page ${passage.page}`].filter(Boolean);
  return (
    <Stack gap={4}>
      <Group gap="xs" fw={500} fz="sm">
        {entity && <EntityLink entity={entity} />}
        {document && <DocumentLink document={document} />}
        <Badge color="gray">{entity?.definition.title ?? "Document"}</Badge>
      </Group>
      <Highlight highlight={words} color="spine.1" size="sm" c="dimmed" maw="50rem">
        {isWhole && passage ? passage.text : snippet}
      </Highlight>
      {passage && (
        <Group gap="sm" fz="xs" c="dimmed">
          {place.length > 0 && <span>{place.join(", ")}</span>}
          {document?.entities.nodes.map((one) => (
            <EntityLink key={one.id} entity={one} />
          ))}
          {passage.text.length > snippet.length && (
            <Button variant="subtle" size="compact-xs" onClick={whole.toggle}>
              {isWhole ? "Show less" : "Show the passage"}
            </Button>
          )}
        </Group>
      )}
    </Stack>
  );
}
