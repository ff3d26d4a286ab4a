import { Table, Text } from "@mantine/core";
import { FindingCustomersDocument, type FindingCustomersQuery } from "../api/generated";
import { usePages } from "../api/usePages";
import { count, date, money, number, sums } from "../format";
import { EntityLink } from "../parts/Links";
import { Loaded } from "../parts/Loaded";
import { Pager } from "../parts/Pager";
import { Panel } from "../parts/Panel";

type Found = Extract<FindingCustomersQuery["node"], { __typename: "Finding" }>;
type Exposure = NonNullable<Found["exposure"]>;

/** Left out for a member who may not see accounts. */
export function Customers({ id }: { id: string }) {
  const load = usePages(FindingCustomersDocument, { id });
  return (
    <Loaded load={load}>
      {({ node }) =>
        node?.__typename === "Finding" &&
        node.exposure && (
          <Panel title="Customers exposed">
            {node.exposure.accountCount ? (
              <>
                <Totals {...node.exposure} />
                <Accounts {...node.exposure} />
                <Pager turning={load.turning} pageInfo={node.exposure.accounts.pageInfo} />
              </>
            ) : (
              <Text size="sm" c="dimmed">
                None that Spine knows of: nothing that it reaches is linked to a customer.
              </Text>
            )}
          </Panel>
        )
      }
    </Loaded>
  );
}

function Totals({ accountCount, arr, unknownArrCount, renewals }: Exposure) {
  const all = count(accountCount, "customer");
  const renewing = renewals?.accountCount;
  return (
    <>
      <Text size="sm" c="dimmed">
        <Text span fz={22} fw={600} c="black" mr={6}>
          {arr?.length ? sums(arr, "compact") : all}
        </Text>
        {!!arr?.length && `ARR of ${all}`}
        {!!arr?.length && !!unknownArrCount && `, ${number(unknownArrCount)} with none recorded`}
      </Text>
      {!!renewing && (
        <Text size="sm" c="dimmed">
          {count(renewing, "renews", "renew")} in the next 90 days
          {!!renewals.arr?.length && `, worth ${sums(renewals.arr, "compact")}`}
        </Text>
      )}
    </>
  );
}

function Accounts({ accounts, arr, renewals }: Exposure) {
  return (
    <Table mt="xs" horizontalSpacing={0} verticalSpacing={6}>
      <Table.Thead>
        <Table.Tr>
          <Table.Th>Customer</Table.Th>
          {arr && <Table.Th ta="right">ARR</Table.Th>}
          {renewals && <Table.Th ta="right">Renews</Table.Th>}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {accounts.nodes.map((account) => (
          <Table.Tr key={account.id}>
            <Table.Td style={{ overflowWrap: "anywhere" }}>
              <EntityLink entity={account} />
            </Table.Td>
            {arr && <Figure>{account.arr && money(account.arr)}</Figure>}
            {renewals && <Figure>{account.renewalDate && date(account.renewalDate)}</Figure>}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

function Figure({ children }: { children: string | null }) {
  return (
    <Table.Td ta="right" pl="sm" style={{ whiteSpace: "nowrap" }}>
      {children ?? "–"}
    </Table.Td>
  );
}
