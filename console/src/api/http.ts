/** Requests with the credential: GraphQL, and the plain routes for files. */
import { refusalIn } from "./errors";
import { authorization } from "./session";

export async function authorizedFetch(input: RequestInfo | URL, init?: RequestInit) {
  const send = (header?: string) => {
    const headers = new Headers(init?.headers);
    if (header) headers.set("authorization", header);
    return fetch(input, { ...init, headers });
  };
  const header = await authorization();
  const response = await send(header);
  const renewed = response.status === 401 && header && (await authorization(header));
  return renewed ? send(renewed) : response;
}

/** A link cannot carry the credential, so the file is fetched first. */
export async function download(route: string, name: string) {
  const response = await authorizedFetch(route);
  if (!response.ok) throw refusalIn(await response.json());
  save(await response.blob(), name);
}

export function save(content: Blob, name: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
