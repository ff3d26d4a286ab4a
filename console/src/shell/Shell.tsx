import {
  AppShell,
  Badge,
  Box,
  Burger,
  Button,
  Group,
  Image,
  ScrollArea,
  Text,
} from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { MessageSquareText } from "lucide-react";
import { Suspense, useEffect, useState } from "react";
import { Outlet, useLocation } from "react-router";
import { WorkspaceDocument, type WorkspaceQuery } from "../api/generated";
import { signOut } from "../api/session";
import { useLoad } from "../api/useLoad";
import { Loaded, Waiting } from "../parts/Loaded";
import { type Subject, TwinDrawer } from "../twin/TwinDrawer";
import { AccountMenu } from "./AccountMenu";
import { Menu } from "./Menu";
import { Mishap } from "./Mishap";
import mark from "./mark.svg";
import { SearchBox } from "./SearchBox";
import { modulesOf, type Workspace, WorkspaceContext } from "./workspace";

export function Shell() {
  const load = useLoad(WorkspaceDocument, {});
  if (load.data) return <Frame data={load.data} reload={load.reload} />;
  return (
    <Box component="main" p="xl" maw={560} mx="auto">
      <Loaded load={load}>{() => null}</Loaded>
      {load.error && (
        <Button variant="subtle" mt="sm" onClick={signOut}>
          Sign out
        </Button>
      )}
    </Box>
  );
}

function Frame({ data, reload }: { data: WorkspaceQuery; reload: () => void }) {
  const [isMenuOpen, menu] = useDisclosure();
  const [isTwinOpen, twin] = useDisclosure();
  const [subject, setSubject] = useState<Subject>();
  const { key, pathname } = useLocation();
  const { tenant, projection } = data.viewer;
  const workspace: Workspace = {
    ...data,
    modules: modulesOf(data),
    reload,
    can: (ability) => projection.abilities.includes(ability),
    askTwin(about) {
      setSubject(about);
      twin.open();
    },
  };
  // biome-ignore lint/correctness/useExhaustiveDependencies: whenever a link is followed
  useEffect(() => {
    menu.close();
    twin.close();
  }, [key]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: on each new page
  useEffect(() => void scrollTo(0, 0), [pathname]);

  return (
    <WorkspaceContext value={workspace}>
      <AppShell
        transitionDuration={0}
        header={{ height: 56 }}
        navbar={{ width: 248, breakpoint: "md", collapsed: { mobile: !isMenuOpen } }}
        padding={{ base: "sm", sm: "lg" }}
      >
        <AppShell.Header>
          <Group h="100%" px="md" gap="sm" wrap="nowrap">
            <Burger
              opened={isMenuOpen}
              onClick={menu.toggle}
              hiddenFrom="md"
              size="sm"
              aria-label="Menu"
            />
            <Group gap="xs" wrap="nowrap" flex={1} miw={0} visibleFrom="sm">
              <Image src={mark} alt="Spine" w={26} />
              <Text fw={600} truncate>
                {tenant.name}
              </Text>
              {tenant.fictional && <Badge color="gray">Demo</Badge>}
            </Group>
            <SearchBox />
            <Button
              variant="default"
              flex="none"
              leftSection={<MessageSquareText size={16} />}
              onClick={() => workspace.askTwin()}
            >
              Twin
            </Button>
            <AccountMenu />
          </Group>
        </AppShell.Header>
        <AppShell.Navbar className={isMenuOpen ? undefined : "folded"}>
          <ScrollArea p="xs">
            <Menu />
          </ScrollArea>
        </AppShell.Navbar>
        <AppShell.Main>
          <Mishap key={pathname.split("/")[1]}>
            <Suspense fallback={<Waiting />}>
              <Outlet />
            </Suspense>
          </Mishap>
        </AppShell.Main>
      </AppShell>
      <TwinDrawer key={subject?.id} subject={subject} opened={isTwinOpen} onClose={twin.close} />
    </WorkspaceContext>
  );
}
