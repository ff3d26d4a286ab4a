import { Checkbox, TagsInput, TextInput } from "@mantine/core";
import { label } from "../../format";

export type Settings = Record<string, string | string[] | boolean | undefined>;
type Schema = {
  properties: Record<string, { type?: string; description?: string; default?: unknown }>;
  required?: string[];
};
type Props = { schema: unknown; value: Settings; onChange: (value: Settings) => void };

/** A field for each property of a vendor's JSON Schema. The server checks what is given. */
export function SettingsFields({ schema, value, onChange }: Props) {
  const { properties, required = [] } = schema as Schema;
  return Object.entries(properties).map(([name, { type, description, default: usual }]) => {
    const set = (given: Settings[string]) => onChange({ ...value, [name]: given });
    const about = { label: label(name), description };
    if (type === "boolean") {
      return (
        <Checkbox
          key={name}
          {...about}
          defaultChecked={usual === true}
          onChange={({ target }) => set(target.checked)}
        />
      );
    }
    const withAsterisk = required.includes(name);
    return type === "array" ? (
      <TagsInput
        key={name}
        {...about}
        withAsterisk={withAsterisk}
        splitChars={[",", " "]}
        onChange={set}
      />
    ) : (
      <TextInput
        key={name}
        {...about}
        required={withAsterisk}
        onChange={({ target }) => set(target.value || undefined)}
      />
    );
  });
}
