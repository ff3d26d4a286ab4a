import { lazy, useMemo } from "react";
import { Route, Routes, useSearchParams } from "react-router";
import { Provider } from "urql";
import { newClient } from "./api/client";
import { useIdentity } from "./api/session";
import { Entry } from "./entry/Entry";
import { NotFound } from "./parts/NotFound";
import { Shell } from "./shell/Shell";

const Home = lazy(() => import("./home/Home"));
const Onboarding = lazy(() => import("./onboarding/Onboarding"));
const Records = lazy(() => import("./entities/Records"));
const Search = lazy(() => import("./entities/Search"));
const Entity = lazy(() => import("./entities/Entity"));
const Findings = lazy(() => import("./findings/Findings"));
const Finding = lazy(() => import("./findings/Finding"));
const Inbox = lazy(() => import("./inbox/Inbox"));
const Sources = lazy(() => import("./sources/Sources"));
const Sync = lazy(() => import("./sources/Sync"));

export function App() {
  const identity = useIdentity();
  const isInvited = useSearchParams()[0].has("invitation");
  // biome-ignore lint/correctness/useExhaustiveDependencies: ids are unique only within a tenant, so each identity starts with an empty cache
  const client = useMemo(newClient, [identity]);
  return (
    <Provider value={client} key={identity}>
      {identity && !isInvited ? <Pages /> : <Entry />}
    </Provider>
  );
}

function Pages() {
  return (
    <Routes>
      <Route element={<Shell />}>
        <Route index element={<Home />} />
        <Route path="welcome" element={<Onboarding />} />
        <Route path="records/:module/:type?" element={<Records />} />
        <Route path="search" element={<Search />} />
        <Route path="entities/:id" element={<Entity />} />
        <Route path="findings" element={<Findings />} />
        <Route path="findings/:id" element={<Finding />} />
        <Route path="inbox/:id?" element={<Inbox />} />
        <Route path="sources" element={<Sources />} />
        <Route path="syncs/:id" element={<Sync />} />
        <Route path="*" element={<NotFound what="page" />} />
      </Route>
    </Routes>
  );
}
