import { Badge, NavLink, type NavLinkProps, Text } from "@mantine/core";
import { Database, House, Inbox, ListChecks, ShieldAlert } from "lucide-react";
import { NavLink as RouterLink } from "react-router";
import { QueueChangesDocument, QueueSizeDocument } from "../api/generated";
import { useLoad } from "../api/useLoad";
import { useFeed } from "../api/useStream";
import { number } from "../format";
import { paths } from "../paths";
import { isEmpty, useWorkspace } from "./workspace";

export function Menu() {
  const { navigation, modules } = useWorkspace();
  const { places } = navigation;
  const empty = modules.filter(isEmpty);
  const filled = modules.filter((one) => !isEmpty(one));
  const link = ({ id, title }: { id: string; title: string }) => (
    <Item key={id} to={paths.records(id)} label={title} py={5} />
  );
  return (
    <>
      {places.includes("ONBOARDING") && (
        <Item to={paths.onboarding} label="Set up" leftSection={<ListChecks size={17} />} />
      )}
      <Item to={paths.home} label="Home" leftSection={<House size={17} />} />
      {places.includes("FINDINGS") && (
        <Item to={paths.findings} label="Findings" leftSection={<ShieldAlert size={17} />} />
      )}
      {places.includes("REVIEW_QUEUE") && (
        <Item
          to={paths.inbox}
          label="Inbox"
          leftSection={<Inbox size={17} />}
          rightSection={<QueueSize />}
        />
      )}
      {places.includes("IMPORTS") && (
        <Item to={paths.sources} label="Sources" leftSection={<Database size={17} />} />
      )}
      <Text size="xs" fw={600} c="dimmed" px="sm" mt="md" mb={4}>
        Records
      </Text>
      {filled.map(link)}
      {empty.length > 0 && (
        <NavLink
          component="button"
          label="Still empty"
          c="dimmed"
          bdrs="md"
          py={5}
          childrenOffset="sm"
        >
          {empty.map(link)}
        </NavLink>
      )}
    </>
  );
}

function Item(props: NavLinkProps & { to: string }) {
  return <NavLink component={RouterLink} bdrs="md" {...props} />;
}

function QueueSize() {
  const { data, reload } = useLoad(QueueSizeDocument, {});
  useFeed(QueueChangesDocument, data?.hitlQueue.feedCursor, reload);
  const size = data?.hitlQueue.totalCount;
  return size ? <Badge>{number(size)}</Badge> : null;
}
