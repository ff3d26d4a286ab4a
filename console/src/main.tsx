import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "./styles.css";
import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { setNonce } from "get-nonce";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { HashRouter } from "react-router";
import { App } from "./App";
import { arrive } from "./entry/arrival";
import { complain } from "./notify";
import { readableColours, theme } from "./theme";

const nonce = document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "";
setNonce(nonce); // for the style that stops a page scrolling behind a dialog
// A link pasted into an open tab changes only the fragment, which loads nothing.
addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());
await arrive().catch(complain);

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <MantineProvider
      theme={theme}
      cssVariablesResolver={readableColours}
      forceColorScheme="light"
      getStyleNonce={() => nonce}
    >
      <Notifications />
      <HashRouter>
        <App />
      </HashRouter>
    </MantineProvider>
  </StrictMode>,
);
