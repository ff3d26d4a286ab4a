// biome-ignore-all lint/suspicious/noArrayIndexKey: a pack never changes, and its rows have no ids
import { Accordion, Code, DataList, Stack, Table, Text } from "@mantine/core";
import type { PackFragment } from "../api/generated";
import { count, time } from "../format";
import { Panel } from "../parts/Panel";
import { BUNDLE_FILE, DownloadKey, KEY_FILE } from "./downloads";

export function Evidence({ pack }: { pack: PackFragment | null }) {
  const aside = (
    <Text size="xs" c="dimmed" role="status">
      {pack ? `Revision ${pack.sequence}, sealed ${time(pack.sealedAt)}` : "Being sealed…"}
    </Text>
  );
  return (
    <Panel title="Evidence pack" aside={aside}>
      {pack && (
        <Stack gap="sm">
          <Seal pack={pack} />
          <Accordion multiple order={3} mx="-md" mb="-md" styles={{ item: RULED_ABOVE }}>
            {pack.contents.map((section) => (
              <Accordion.Item key={section.name} value={section.name}>
                <Accordion.Control fz="sm" h={40}>
                  {section.title}
                </Accordion.Control>
                <Accordion.Panel>
                  <Section {...section} />
                </Accordion.Panel>
              </Accordion.Item>
            ))}
          </Accordion>
        </Stack>
      )}
    </Panel>
  );
}

const RULED_ABOVE = { borderBottom: 0, borderTop: "1px solid var(--mantine-color-gray-2)" };

function Seal({ pack }: { pack: PackFragment }) {
  return (
    <DataList orientation="vertical" size="sm" gap="xs">
      <DataList.Item>
        <DataList.ItemLabel>SHA-256</DataList.ItemLabel>
        <DataList.ItemValue>
          <Code>{pack.integrityHash}</Code>
        </DataList.ItemValue>
      </DataList.Item>
      <DataList.Item>
        <DataList.ItemLabel>Signing key</DataList.ItemLabel>
        <DataList.ItemValue>
          <Code mr="xs">{pack.keyId}</Code> <DownloadKey />
        </DataList.ItemValue>
      </DataList.Item>
      <DataList.Item>
        <DataList.ItemLabel>
          To verify offline. Give an auditor the key by another route than the evidence.
        </DataList.ItemLabel>
        <DataList.ItemValue>
          <Code>{`spine evidence verify ${BUNDLE_FILE} --key ${KEY_FILE}`}</Code>
        </DataList.ItemValue>
      </DataList.Item>
    </DataList>
  );
}

function Section({ title, text, tables }: PackFragment["contents"][number]) {
  return (
    <Stack gap="xs">
      {text.map((paragraph, place) => (
        <Text key={place} size="sm">
          {paragraph}
        </Text>
      ))}
      {tables.map(({ columns, rows, omittedCount }, place) => (
        <Table.ScrollContainer
          key={place}
          type="native"
          minWidth={columns.length * 130}
          tabIndex={0}
          role="group"
          aria-label={title}
        >
          <Table
            fz="xs"
            verticalSpacing={6}
            withTableBorder
            styles={{ td: { overflowWrap: "anywhere", verticalAlign: "top", minWidth: 90 } }}
            data={{
              head: columns,
              body: rows,
              caption: omittedCount ? `The pack leaves out ${count(omittedCount, "row")}.` : "",
            }}
          />
        </Table.ScrollContainer>
      ))}
    </Stack>
  );
}
