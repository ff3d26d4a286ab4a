import { Alert, Button, Menu, Text } from "@mantine/core";
import { ChevronDown } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { sentence } from "../../api/errors";
import { ConnectWithConsentDocument, SourceConnectorsDocument } from "../../api/generated";
import { useChange } from "../../api/useChange";
import { useLoad } from "../../api/useLoad";
import { Loaded, Waiting } from "../../parts/Loaded";
import { Panel } from "../../parts/Panel";
import { useWorkspace } from "../../shell/workspace";
import { useWatch } from "../syncs/progress";
import { useReloadOn } from "../useReloadOn";
import { Connect, type Wanted } from "./Connect";
import { ConnectorRow } from "./ConnectorRow";
import { takeConsent } from "./consent";

export function Connectors({ version }: { version?: string }) {
  const { can } = useWorkspace();
  const load = useLoad(SourceConnectorsDocument, {});
  const [wanted, setWanted] = useState<Wanted>();
  const consent = useConsent();
  useReloadOn(version, load.reload);
  const providers = load.data?.connectorVendors.filter(({ types }) => types.length) ?? [];
  const takenIds = load.data?.connectors.nodes.map(({ id }) => id) ?? [];
  const connect = can("OPERATE") && (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button
          size="xs"
          variant="default"
          disabled={!load.data}
          rightSection={<ChevronDown size={14} />}
        >
          Connect a provider
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {providers.map((vendor) => (
          <Menu.Item key={vendor.name} onClick={() => setWanted({ vendor })}>
            {vendor.label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
  return (
    <Panel title="Providers" aside={connect}>
      {consent.running && <Waiting />}
      {consent.problem && (
        <Alert color="red" title="It was not connected" mb="sm">
          {consent.problem}
        </Alert>
      )}
      <Loaded load={load}>
        {({ connectors: { nodes } }) => (
          <div className="rows">
            {nodes.map((connector) => (
              <ConnectorRow
                key={connector.id}
                connector={connector}
                onReconnect={() => setWanted({ vendor: connector.vendor, again: connector.id })}
                onGone={load.reload}
              />
            ))}
            {!nodes.length && (
              <Text size="sm" c="dimmed">
                None is connected. Spine can keep in step with{" "}
                {providers.map(({ label }) => label).join(", ")}.
              </Text>
            )}
          </div>
        )}
      </Loaded>
      {wanted && <Connect {...wanted} takenIds={takenIds} onClose={() => setWanted(undefined)} />}
    </Panel>
  );
}

/** Finishes connecting, if the browser has just come back from a vendor. */
function useConsent() {
  const { run, running, problem } = useChange(ConnectWithConsentDocument, { inline: true });
  const [denial, setDenial] = useState<string>();
  const watch = useWatch();
  const finish = useEffectEvent(async (answer: URLSearchParams) => {
    const [state, code] = [answer.get("state"), answer.get("code")];
    if (state && code) watch((await run({ state, code }))?.sync);
    else setDenial(sentence(answer.get("message") ?? "access was not granted"));
  });
  useEffect(() => {
    const answer = takeConsent();
    if (answer) finish(answer);
  }, []);
  return { running, problem: problem ?? denial };
}
