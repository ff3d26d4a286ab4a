/** Where things are shown. App.tsx has the routes that answer these. */
const part = encodeURIComponent;

export const paths = {
  home: "/",
  onboarding: "/welcome",
  records: (module: string, type?: string) =>
    `/records/${part(module)}${type ? `/${part(type)}` : ""}`,
  search: (text: string) => `/search?${new URLSearchParams({ text })}`,
  entity: (id: string) => `/entities/${part(id)}`,
  findings: "/findings",
  findingGroup: (group: string) => `/findings?${new URLSearchParams({ group })}`,
  finding: (id: string) => `/findings/${part(id)}`,
  inbox: "/inbox",
  inboxItem: (id: string) => `/inbox/${part(id)}`,
  sources: "/sources",
  syncsOf: (source: string) => `/sources?${new URLSearchParams({ source })}`,
  sync: (id: string) => `/syncs/${part(id)}`,
};
