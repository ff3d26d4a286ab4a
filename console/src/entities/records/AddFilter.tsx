import { Button, Input, NativeSelect, NavLink, Popover, Stack, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { ListFilter } from "lucide-react";
import { useState } from "react";
import * as api from "../../api/generated";
import { useLoad } from "../../api/useLoad";
import { isFigure, isMoment } from "../../values";
import { waysFor } from "./narrowing";

type Adding = { onAdd: (key: string, value: string) => void };

export function AddFilter({ type, onAdd }: Adding & { type: api.TypeShapeFragment }) {
  const [isOpen, setOpen] = useState(false);
  const isColumn = (name: string) => type.columns.some((one) => one.name === name);
  const others = type.fields.filter(({ name, refersTo }) => !refersTo && !isColumn(name));
  const fields = [...type.columns, ...others].filter(({ comparable }) => comparable);
  const [chosen, choose] = useState<string>();
  const field = fields.find(({ name }) => name === chosen) ?? fields[0];
  if (!field) return null;
  function add(key: string, value: string) {
    onAdd(key, value);
    setOpen(false);
  }
  return (
    <Popover
      opened={isOpen}
      onChange={setOpen}
      position="bottom-start"
      width={280}
      shadow="md"
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <Button
          variant="default"
          leftSection={<ListFilter size={16} />}
          onClick={() => setOpen(!isOpen)}
        >
          Add filter
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap="xs">
          <NativeSelect
            label="Field"
            data={fields.map(({ name, title }) => ({ value: name, label: title }))}
            value={field.name}
            onChange={({ target }) => choose(target.value)}
          />
          <Condition key={field.name} field={field} onAdd={add} />
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}

const RELATED = "is the record";

function Condition({ field, onAdd }: Adding & { field: api.FieldShapeFragment }) {
  const ways = waysFor(field);
  const offered = [...(field.refersTo ? [RELATED] : []), ...ways.map(({ words }) => words)];
  const [words, setWords] = useState(offered[0]);
  const way = ways.find((one) => one.words === words);
  function submit(form: FormData) {
    if (way) onAdd(`${field.name}.${way.test}`, way.value ?? String(form.get("value")).trim());
  }
  return (
    <form action={submit}>
      <Stack gap="xs">
        <NativeSelect
          label="Condition"
          data={offered}
          value={words}
          onChange={({ target }) => setWords(target.value)}
        />
        {way && !way.value && (
          <TextInput
            label="Value"
            name="value"
            type={isMoment(field.kind) ? "date" : isFigure(field.kind) ? "number" : "text"}
            step="any"
            required
            withAsterisk={false}
          />
        )}
        {way ? (
          <Button type="submit">Apply</Button>
        ) : (
          field.refersTo && <PickRecord type={field.refersTo} onAdd={onAdd} />
        )}
      </Stack>
    </form>
  );
}

function PickRecord({ type, onAdd }: Adding & { type: string }) {
  const [typed, setTyped] = useState("");
  const [text] = useDebouncedValue(typed, 200);
  const found = useLoad(api.RecordChoicesDocument, { type, text }).data?.entities.nodes;
  return (
    <div>
      <TextInput
        label="Record"
        placeholder="Type to find it"
        maxLength={100}
        mb={4}
        onChange={({ target }) => setTyped(target.value)}
      />
      {found?.map(({ id, name }) => (
        <NavLink
          key={id}
          component="button"
          type="button"
          label={name}
          noWrap
          py={4}
          onClick={() => onAdd("relatedTo", id)}
        />
      ))}
      {found?.length === 0 && <Input.Description>None matches.</Input.Description>}
    </div>
  );
}
