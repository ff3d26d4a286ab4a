import { Anchor } from "@mantine/core";
import { Download } from "lucide-react";
import type { AttachedFragment } from "../api/generated";
import { download } from "../api/http";
import { complain } from "../notify";

export function DocumentLink({ document }: { document: AttachedFragment }) {
  const { id, title, fileName } = document;
  const route = `api/v1/documents/${encodeURIComponent(id)}`;
  return (
    <Anchor
      component="button"
      inherit
      ta="left"
      aria-label={`Download ${title}`}
      onClick={() => download(route, fileName).catch(complain)}
    >
      {title} <Download size={13} style={{ verticalAlign: -1 }} />
    </Anchor>
  );
}
