import { Anchor, Button } from "@mantine/core";
import { Download } from "lucide-react";
import { useState } from "react";
import { type Client, useClient } from "urql";
import { Refusal } from "../api/errors";
import * as api from "../api/generated";
import { save } from "../api/http";
import { useChange } from "../api/useChange";
import { complain } from "../notify";

export const KEY_FILE = "spine.pem";
export const BUNDLE_FILE = "evidence.json";
const PAUSES_MS = [100, 200, 400, 800, 1500, 3000, 4000, 5000, 5000, 10_000];
const FRESH = { requestPolicy: "network-only" } as const;

async function signedDocument(client: Client, id: string) {
  for (const pause of PAUSES_MS) {
    await new Promise((resume) => setTimeout(resume, pause));
    const { data, error } = await client.query(api.SignedBundleDocument, { id }, FRESH);
    if (error) throw error;
    if (data?.node?.__typename === "EvidenceBundle" && data.node.document) {
      return data.node.document;
    }
  }
  throw new Refusal("No worker has signed the bundle yet. Try again in a while.");
}

/** Every pack of a finding, or of a whole group's findings. */
export function DownloadEvidence({ id, disabled }: { id: string; disabled?: boolean }) {
  const client = useClient();
  const request = useChange(api.RequestBundleDocument);
  const [isBusy, setBusy] = useState(false);
  async function download() {
    setBusy(true);
    try {
      const bundle = (await request.run({ id }))?.bundle;
      if (bundle) save(new Blob([await signedDocument(client, bundle.id)]), BUNDLE_FILE);
    } catch (error) {
      complain(error);
    }
    setBusy(false);
  }
  return (
    <Button
      leftSection={<Download size={16} />}
      loading={isBusy}
      disabled={disabled}
      onClick={download}
    >
      Download evidence
    </Button>
  );
}

export function DownloadKey() {
  const client = useClient();
  async function download() {
    const { data, error } = await client.query(api.PublicKeysDocument, {}, FRESH);
    if (data) save(new Blob(data.signingKeys.map(({ pem }) => pem)), KEY_FILE);
    else complain(error);
  }
  return (
    <Anchor component="button" inherit onClick={download}>
      Download the public key
    </Anchor>
  );
}
