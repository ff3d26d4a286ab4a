import { apollo } from "./apollo.js";
import { dataOf } from "./errors.js";
import { ImportProgressDocument } from "./generated.js";
import { authorization, spine } from "./session.js";

type Receipt = { syncs: { id: string }[]; refused: { file: string; message: string }[] };

export async function upload(files: File[]): Promise<Receipt> {
  const body = new FormData();
  for (const file of files) body.append("files", file);
  const headers = await authorization();
  const response = await fetch(`${spine}/api/v1/imports`, { method: "POST", headers, body });
  const reply = await response.json();
  return reply.refused ? reply : dataOf(reply);
}

/** It gives the sync as it is now, then each step, and completes when the sync has ended. */
export const progressOf = (id: string) =>
  apollo.subscribe({ query: ImportProgressDocument, variables: { id } });
