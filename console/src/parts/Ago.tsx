import { time } from "../format";

const UNITS = [
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
] as const;
const relative = new Intl.RelativeTimeFormat(undefined, { numeric: "auto" });

function ago(iso: string) {
  const seconds = (Date.parse(iso) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  if (!unit) return "just now";
  return Math.abs(seconds) > 7 * 86_400
    ? time(iso)
    : relative.format(Math.trunc(seconds / size), unit);
}

export function Ago({ at }: { at: string }) {
  return (
    <time dateTime={at} title={time(at)} style={{ whiteSpace: "nowrap" }}>
      {ago(at)}
    </time>
  );
}
