import { Checkbox, Group, Radio, SimpleGrid, Text } from "@mantine/core";

type Choice<T> = { value: T; title: string; description: string };
type Props<T, V> = { label: string; choices: Choice<T>[]; value: V; onChange: (value: V) => void };

const HEADING = { labelProps: { fz: "md", fw: 600, mb: "xs" } };

export function OneOf<T extends string>({ choices, onChange, ...group }: Props<T, T | null>) {
  return (
    <Radio.Group {...group} {...HEADING} onChange={(value) => onChange(value as T)}>
      <Cards kind={Radio} choices={choices} />
    </Radio.Group>
  );
}

export function SomeOf<T extends string>({ choices, onChange, ...group }: Props<T, T[]>) {
  return (
    <Checkbox.Group {...group} {...HEADING} onChange={(values) => onChange(values as T[])}>
      <Cards kind={Checkbox} choices={choices} />
    </Checkbox.Group>
  );
}

function Cards({
  kind: Kind,
  choices,
}: {
  kind: typeof Radio | typeof Checkbox;
  choices: Choice<string>[];
}) {
  return (
    <SimpleGrid minColWidth={230} spacing="xs">
      {choices.map(({ value, title, description }) => (
        <Kind.Card key={value} value={value} p="sm" display="flex">
          <Group wrap="nowrap" align="flex-start" gap="sm">
            <Kind.Indicator size="xs" mt={2} />
            <div>
              <Text size="sm" fw={500}>
                {title}
              </Text>
              <Text size="xs" c="dimmed">
                {description}
              </Text>
            </div>
          </Group>
        </Kind.Card>
      ))}
    </SimpleGrid>
  );
}
