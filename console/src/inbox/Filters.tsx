import { NativeSelect, SegmentedControl } from "@mantine/core";
import { useNavigate } from "react-router";
import { KINDS } from "./kinds";
import type { Queue } from "./useQueue";

export function Filters({ queue: { showsDecided, kind, addressOf } }: { queue: Queue }) {
  const navigate = useNavigate();
  const change = (filter: Record<string, string>) => navigate(addressOf(undefined, filter));
  return (
    <>
      <SegmentedControl
        aria-label="Show"
        value={showsDecided ? "decided" : "waiting"}
        onChange={(show) => change({ show })}
        data={[
          { value: "waiting", label: "Waiting" },
          { value: "decided", label: "Decided" },
        ]}
      />
      <NativeSelect
        aria-label="Kind"
        value={kind ?? ""}
        onChange={(event) => change({ kind: event.target.value })}
        data={[
          { value: "", label: "All kinds" },
          ...Object.entries(KINDS).map(([value, { name }]) => ({ value, label: `${name}s` })),
        ]}
      />
    </>
  );
}
