import { Checkbox, Group, NativeSelect } from "@mantine/core";
import type { FindingRuleTitlesQuery } from "../api/generated";
import { label } from "../format";
import { useWorkspace } from "../shell/workspace";
import { type Filters, SEVERITIES, STATUSES } from "./useFilters";

const ORDERS = [
  { value: "RANK", label: "Severity and reach" },
  { value: "EXPOSURE", label: "Customers exposed" },
];

export function StatusFilter({ filters, flex }: { filters: Filters; flex?: string }) {
  return (
    <NativeSelect
      label="Status"
      flex={flex}
      value={filters.status}
      data={Object.entries(STATUSES).map(([value, { label }]) => ({ value, label }))}
      onChange={(event) => filters.set("status", event.target.value)}
    />
  );
}

type Props = { filters: Filters; rules: FindingRuleTitlesQuery["findingRules"] };

export function FilterBar({ filters, rules }: Props) {
  const seesAccounts = useWorkspace().viewer.projection.types.includes("account");
  const flex = "1 1 9rem";
  const severities = SEVERITIES.map((value) => ({
    value,
    label: value === "CRITICAL" ? label(value) : `${label(value)} or worse`,
  }));
  const titles = rules.map(({ type, title }) => ({ value: type, label: title }));
  return (
    <Group gap="sm" align="flex-end">
      <StatusFilter filters={filters} flex={flex} />
      <NativeSelect
        label="Severity"
        flex={flex}
        value={filters.severity ?? ""}
        data={[{ value: "", label: "Any" }, ...severities]}
        onChange={(event) => filters.set("severity", event.target.value)}
      />
      <NativeSelect
        label="Rule"
        flex={flex}
        value={filters.rule ?? ""}
        data={[{ value: "", label: "Any" }, ...titles]}
        onChange={(event) => filters.set("rule", event.target.value)}
      />
      {seesAccounts && (
        <NativeSelect
          label="Rank by"
          flex={flex}
          value={filters.orderBy}
          data={ORDERS}
          onChange={(event) => filters.set("order", event.target.value)}
        />
      )}
      <Checkbox
        label="Include platform-managed"
        py={8}
        checked={filters.withPlatform}
        onChange={(event) => filters.set("platform", event.target.checked ? "yes" : "")}
      />
    </Group>
  );
}
