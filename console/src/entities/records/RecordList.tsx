import { Group, Pill, Stack, Text, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { Search } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import * as api from "../../api/generated";
import { useLoad } from "../../api/useLoad";
import { usePages } from "../../api/usePages";
import { count, number } from "../../format";
import { Empty } from "../../parts/Empty";
import { Loaded } from "../../parts/Loaded";
import { Pager } from "../../parts/Pager";
import { RemovablePill } from "../../parts/RemovablePill";
import { columnsFor, RecordTable } from "../RecordTable";
import { AddFilter } from "./AddFilter";
import { Export } from "./Export";
import { inWords, type Narrowing, useNarrowing } from "./narrowing";

const PAGE = 25;
const MOST_COLUMNS = 6;

type Props = { type: api.TypeShapeFragment; whenEmpty: ReactNode };

export function RecordList({ type, whenEmpty }: Props) {
  const narrowing = useNarrowing(type);
  const { filters, order, relatedTo, set } = narrowing;
  const load = usePages(api.RecordPageDocument, { ...narrowing.variables, first: PAGE });
  if (load.data?.entities.totalCount === 0 && !narrowing.isNarrowed && !load.fetching) {
    return whenEmpty;
  }
  const inUse = [...filters.map(({ field }) => field.name), order.field];
  const plural = type.pluralTitle.toLowerCase();
  return (
    <Stack gap="sm">
      <Group gap="xs">
        <TextFilter label={`Filter ${plural}`} narrowing={narrowing} />
        <AddFilter type={type} onAdd={set} />
        <Export name={plural} variables={narrowing.variables} />
      </Group>
      {(relatedTo || filters.length > 0) && (
        <Pill.Group>
          {relatedTo && <RelatedTo id={relatedTo} onRemove={() => set("relatedTo")} />}
          {filters.map((filter) => (
            <Applied key={filter.key} words={inWords(filter)} onRemove={() => set(filter.key)} />
          ))}
        </Pill.Group>
      )}
      <Loaded load={load}>
        {({ entities: { nodes, totalCount, pageInfo } }) => {
          if (!nodes.length) return <Empty title={`No ${plural} match`} />;
          const usual = columnsFor(type, nodes, MOST_COLUMNS);
          const isAdded = ({ name }: api.FieldShapeFragment) =>
            name !== "name" && inUse.includes(name) && !usual.some((one) => one.name === name);
          const start = load.turning.page * PAGE;
          return (
            <>
              <RecordTable
                title={type.pluralTitle}
                rows={nodes}
                columns={[...usual, ...type.fields.filter(isAdded)]}
                order={order}
                onOrder={narrowing.setOrder}
              />
              <Group justify="space-between" align="baseline">
                <Text size="sm" c="dimmed" role="status">
                  {totalCount > PAGE && `${number(start + 1)}–${number(start + nodes.length)} of `}
                  {count(totalCount, type.title.toLowerCase(), plural)}
                </Text>
                <Pager turning={load.turning} pageInfo={pageInfo} />
              </Group>
            </>
          );
        }}
      </Loaded>
    </Stack>
  );
}

function TextFilter({ label, narrowing }: { label: string; narrowing: Narrowing }) {
  const [typed, setTyped] = useState<string>();
  const send = useDebouncedCallback((text: string) => narrowing.set("text", text), 250);
  // What is being typed runs ahead of the address, until that catches up.
  useEffect(() => {
    if (typed === narrowing.text) setTyped(undefined);
  }, [typed, narrowing.text]);
  return (
    <TextInput
      type="search"
      flex={{ base: "1 1 100%", xs: "0 1 18rem" }}
      aria-label={label}
      placeholder={label}
      maxLength={100}
      leftSection={<Search size={16} />}
      value={typed ?? narrowing.text}
      onChange={({ target }) => {
        setTyped(target.value);
        send(target.value);
      }}
    />
  );
}

function RelatedTo({ id, onRemove }: { id: string; onRemove: () => void }) {
  const name = useLoad(api.RecordNameDocument, { id }).data?.entity?.name;
  return <Applied words={`Related to ${name ?? "one record"}`} onRemove={onRemove} />;
}

function Applied({ words, onRemove }: { words: string; onRemove: () => void }) {
  return <RemovablePill text={words} removal={`Remove filter: ${words}`} onRemove={onRemove} />;
}
