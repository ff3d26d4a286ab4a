import { Avatar, Menu, UnstyledButton } from "@mantine/core";
import { UserRound } from "lucide-react";
import { useNavigate } from "react-router";
import { signOut, switchTenant } from "../api/session";
import { label } from "../format";
import { complain } from "../notify";
import { paths } from "../paths";
import { useWorkspace } from "./workspace";

export function AccountMenu() {
  const { viewer, can } = useWorkspace();
  const { member, role, tenant, memberships } = viewer;
  const navigate = useNavigate();
  const others = memberships.filter((one) => one.tenantId !== tenant.id && !one.suspended);
  function leaveBy(way: () => Promise<void>) {
    navigate(paths.home);
    way().catch(complain);
  }
  return (
    <Menu position="bottom-end" width={240}>
      <Menu.Target>
        <UnstyledButton aria-label="Account" flex="none">
          <Avatar color="spine" size={34}>
            <UserRound size={18} />
          </Avatar>
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          {member.name}, {label(role).toLowerCase()} of {tenant.name}
        </Menu.Label>
        {others.map(({ tenantId, name }) => (
          <Menu.Item key={tenantId} onClick={() => leaveBy(() => switchTenant(tenantId))}>
            Switch to {name}
          </Menu.Item>
        ))}
        {can("OPERATE") && (
          <Menu.Item onClick={() => navigate(paths.onboarding)}>Set up the workspace</Menu.Item>
        )}
        <Menu.Item component="a" href="graphql" target="_blank">
          Open GraphiQL
        </Menu.Item>
        <Menu.Item onClick={() => leaveBy(signOut)}>Sign out</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
