import "@mantine/charts/styles.css";
import { BarChart, DonutChart } from "@mantine/charts";
import { ColorSwatch, Group, SimpleGrid, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { HomeChartsQuery, SumFragment } from "../api/generated";
import type { Load } from "../api/useLoad";
import { count, label, number, sums } from "../format";
import { PageLink } from "../parts/Links";
import { Loaded } from "../parts/Loaded";
import { Panel } from "../parts/Panel";
import { SEVERITY_COLOURS } from "../parts/SeverityBadge";
import { paths } from "../paths";

type Dashboards = HomeChartsQuery["dashboards"];
type Success = Dashboards["customerSuccess"];

const HEIGHT = 140;
const MONTHS_AHEAD = 6;
const BANDS = [
  { band: "healthy", name: "Healthy", color: "spine.5" },
  { band: "neutral", name: "Neutral", color: "yellow.5" },
  { band: "atRisk", name: "At risk", color: "red.6" },
  { band: "unknown", name: "No score", color: "gray.4" },
] as const;

/** A chart is left out if its data is hidden from this member, or if there is none. */
export function Charts({ load }: { load: Load<HomeChartsQuery> }) {
  return (
    <Loaded load={load}>
      {({ dashboards: { today, customerSuccess, itAdmin } }) => (
        <SimpleGrid minColWidth={280} autoFlow="auto-fit">
          <Health {...customerSuccess} />
          <Renewals today={today} {...customerSuccess} />
          <Posture {...itAdmin} />
        </SimpleGrid>
      )}
    </Loaded>
  );
}

function Headline({ figure, children }: { figure: string; children: ReactNode }) {
  return (
    <Text size="sm" c="dimmed" mb="md">
      <Text span fz={22} fw={600} c="black">
        {figure}
      </Text>{" "}
      {children}
    </Text>
  );
}

const worth = (total: SumFragment) =>
  total.amounts?.length ? sums(total.amounts, "compact") : count(total.count, "account");

function Health({ health }: Success) {
  const bands = BANDS.map(({ band, ...look }) => ({ ...look, value: health?.[band].count ?? 0 }));
  const data = bands.filter(({ value }) => value);
  if (!health || !data.length) return null;
  return (
    <Panel title="Customer health">
      <Headline figure={worth(health.atRisk)}>at risk</Headline>
      <Group gap="xl" wrap="nowrap" justify="center">
        <DonutChart
          data={data}
          size={HEIGHT - 10}
          thickness={18}
          accessibilityLayer={false}
          withTooltip={false}
        />
        <Stack gap={6}>
          {data.map(({ name, color, value }) => (
            <Group key={name} gap="xs" fz="sm" wrap="nowrap">
              <ColorSwatch
                size={10}
                withShadow={false}
                color={`var(--mantine-color-${color.replace(".", "-")})`}
              />
              <Text inherit flex={1}>
                {name}
              </Text>
              <b>{number(value)}</b>
            </Group>
          ))}
        </Stack>
      </Group>
    </Panel>
  );
}

function Renewals({ today, renewals, renewalsAtRisk }: Success & { today: string }) {
  if (!renewals?.months.length) return null;
  const data = Array.from({ length: MONTHS_AHEAD }, (_, ahead) => {
    const start = new Date(today);
    start.setUTCMonth(start.getUTCMonth() + ahead, 1);
    const inMonth = ({ startsOn }: { startsOn: string }) =>
      start.toISOString().startsWith(startsOn);
    const atRisk = renewalsAtRisk?.months.find(inMonth)?.value.count ?? 0;
    const all = renewals.months.find(inMonth)?.value.count ?? 0;
    const month = start.toLocaleDateString(undefined, { month: "short", timeZone: "UTC" });
    return { month, atRisk, others: all - atRisk };
  });
  return (
    <Panel
      title="Renewals"
      aside={
        <Text size="xs" c="dimmed">
          Accounts, in red if at risk
        </Text>
      }
    >
      <Headline figure={worth(renewals.next90Days)}>in the next 90 days</Headline>
      <BarChart
        h={HEIGHT}
        type="stacked"
        data={data}
        dataKey="month"
        yAxisProps={{ width: 32, allowDecimals: false, tickCount: 3, interval: 0 }}
        series={[
          { name: "atRisk", label: "Accounts at risk", color: "red.6" },
          { name: "others", label: "Other accounts", color: "spine.5" },
        ]}
      />
    </Panel>
  );
}

function Posture({ posture }: Dashboards["itAdmin"]) {
  const total = posture?.bySeverity.reduce((sum, one) => sum + one.count, 0);
  if (!posture || !total) return null;
  const data = posture.bySeverity
    .filter((one) => one.count)
    .map(({ severity, count }) => ({
      severity: label(severity),
      count,
      color: `${SEVERITY_COLOURS[severity]}.6`,
    }));
  return (
    <Panel
      title="Access posture"
      aside={
        <PageLink to={paths.findings} fz="xs">
          See findings
        </PageLink>
      }
    >
      <Headline figure={number(total)}>active {total === 1 ? "finding" : "findings"}</Headline>
      <BarChart
        h={HEIGHT}
        orientation="vertical"
        data={data}
        dataKey="severity"
        gridAxis="y"
        xAxisProps={{ allowDecimals: false }}
        yAxisProps={{ interval: 0 }}
        series={[{ name: "count", label: "Findings", color: "gray.6" }]}
      />
    </Panel>
  );
}
