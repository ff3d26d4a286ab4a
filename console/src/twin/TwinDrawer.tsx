import {
  Badge,
  Box,
  Button,
  Drawer,
  Group,
  Loader,
  Paper,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { count } from "../format";
import { Citations } from "../parts/Citations";
import { Empty } from "../parts/Empty";
import { type Turn, useConversation } from "./useConversation";

export type Subject = { id: string; name: string };
type Props = { subject?: Subject; opened: boolean; onClose: () => void };

export function TwinDrawer({ subject, opened, onClose }: Props) {
  const { turns, isAnswering, ask, think, stop } = useConversation(subject?.id);
  function send(form: FormData) {
    const message = String(form.get("message")).trim();
    if (message) ask(message);
  }
  return (
    <Drawer
      opened={opened}
      onClose={onClose}
      position="right"
      size="md"
      title={<b>{subject ? `Twin, on ${subject.name}` : "Twin"}</b>}
    >
      <Stack h="calc(100dvh - 5rem)">
        {/* Reversed, so that it stays scrolled to its end as words arrive. */}
        <Box
          role="log"
          tabIndex={0}
          flex={1}
          display="flex"
          style={{ flexDirection: "column-reverse", overflowY: "auto" }}
        >
          <Stack gap="lg" mb="auto">
            {turns.map((turn, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: turns are only added at the end
              <Exchange key={index} turn={turn} />
            ))}
            {!turns.length && (
              <Empty
                title="Ask about your customers and their data"
                action={
                  subject && (
                    <Button
                      variant="light"
                      onClick={() => think(subject.id, `What matters about ${subject.name}?`)}
                    >
                      Think it through
                    </Button>
                  )
                }
              >
                Twin reads only what you may see, cites it, and changes nothing.
              </Empty>
            )}
          </Stack>
        </Box>
        <form action={send}>
          <Group gap="xs" wrap="nowrap">
            <TextInput
              name="message"
              aria-label="Message"
              placeholder="Ask a question"
              flex={1}
              maxLength={4000}
              autoComplete="off"
              data-autofocus
            />
            {isAnswering && (
              <Button variant="default" onClick={stop}>
                Stop
              </Button>
            )}
            <Button type="submit" disabled={isAnswering}>
              Ask
            </Button>
          </Group>
        </form>
      </Stack>
    </Drawer>
  );
}

/** An answer is shown as plain text: a link or an image in Markdown could carry data away. */
function Exchange({ turn: { message, step, words, answer, problem } }: { turn: Turn }) {
  return (
    <Stack gap="xs">
      <Paper withBorder={false} bg="spine.0" px="sm" py="xs" ml="auto" maw="85%" fz="sm">
        {message}
      </Paper>
      {!answer && !problem && (
        <Group gap="xs" c="dimmed" fz="sm">
          <Loader size="xs" /> {step ?? "Reading"}
        </Group>
      )}
      <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
        {words}
      </Text>
      {answer && (
        <>
          {answer.citations.length > 0 && (
            <details open={answer.citations.length <= 5}>
              <Text component="summary" display="list-item" size="xs" c="dimmed" mb={4}>
                {count(answer.citations.length, "source")}
              </Text>
              <Citations citations={answer.citations} />
            </details>
          )}
          <Text size="xs" c="dimmed" component="div">
            <Badge color="gray" mr={6}>
              {answer.basis === "MODEL" ? "Written by a model" : "Rule-based"}
            </Badge>
            {answer.notice}
          </Text>
        </>
      )}
      {problem && (
        <Text size="sm" c="var(--mantine-color-error)">
          {problem}
        </Text>
      )}
    </Stack>
  );
}
