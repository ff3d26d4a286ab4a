import { Alert, Button, Group, Text, TextInput } from "@mantine/core";
import { History } from "lucide-react";
import { useEffect, useRef } from "react";
import { useSearchParams } from "react-router";
import { time } from "../../format";

/** The moment that the page shows, from its address. Undefined for the present. */
export function useAsOf() {
  const [params, setParams] = useSearchParams();
  const given = params.get("asOf") ?? "";
  const setAsOf = (asOf?: string) => setParams(asOf ? { asOf } : {});
  const isTime = /^\d{4}-\d\d-\d\d/.test(given) && Date.parse(given);
  return [isTime ? given : undefined, setAsOf] as const;
}

const EARLIEST = "2000-01-01";
const localDay = (at: Date) =>
  new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

/** Today has not ended yet. */
const endOf = (day: string) => new Date(Math.min(Date.parse(`${day}T23:59:59.999`), Date.now()));

export function AsOfInput() {
  const [asOf, setAsOf] = useAsOf();
  const input = useRef<HTMLInputElement>(null);
  // Uncontrolled, or a date that is half typed would be wiped.
  useEffect(() => {
    const day = asOf ? localDay(new Date(asOf)) : "";
    if (input.current && input.current.value !== day) input.current.value = day;
  }, [asOf]);
  return (
    <TextInput
      ref={input}
      type="date"
      aria-label="As of"
      leftSection={
        <Text size="sm" c="dimmed" aria-hidden>
          As of
        </Text>
      }
      leftSectionWidth={54}
      leftSectionPointerEvents="none"
      min={EARLIEST}
      max={localDay(new Date())}
      onChange={({ target: { value, validity } }) => {
        if (!validity.valid) return;
        setAsOf(value ? endOf(value).toISOString() : undefined);
      }}
    />
  );
}

export function PastNotice() {
  const [asOf, setAsOf] = useAsOf();
  if (!asOf) return null;
  return (
    <Alert color="yellow" py="xs" pos="sticky" top={64} bg="yellow.1" style={{ zIndex: 5 }}>
      <Group justify="space-between" gap="xs">
        <Group gap="xs" wrap="nowrap" flex="1 1 16rem">
          <History size={18} style={{ flex: "none" }} />
          <span>
            <b>You are looking at the past:</b> this is what Spine knew on {time(asOf)}.
          </span>
        </Group>
        <Button size="xs" variant="default" onClick={() => setAsOf()}>
          Back to the present
        </Button>
      </Group>
    </Alert>
  );
}
