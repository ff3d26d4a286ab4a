/** How Spine sets GraphiQL up, whether that is bundled (console/graphiql.html) or from a CDN. */
export function graphiqlProps(createFetcher) {
  const setup = JSON.parse(document.querySelector("meta[name=setup]").content);
  // A token in the fragment never reaches a server or its logs.
  const token = new URLSearchParams(location.hash.slice(1)).get("token") ?? setup.token;
  const url = location.origin + location.pathname;
  history.replaceState(null, "", url);
  const signedIn = token ? { Authorization: `Bearer ${token}` } : {};
  const headers = token ? "" : JSON.stringify({ Authorization: "Bearer TOKEN" }, null, 2);
  return {
    fetcher: createFetcher({
      url,
      headers: signedIn,
      subscriptionUrl: url.replace(/^http/, "ws"),
      wsConnectionParams: signedIn,
      enableIncrementalDelivery: false,
    }),
    defaultHeaders: headers,
    defaultTabs: setup.examples.map((query) => ({ query, headers })),
    defaultEditorToolsVisibility: token ? false : /** @type {const} */ ("headers"),
  };
}
