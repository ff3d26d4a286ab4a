import "graphiql/style.css";
import "./styles.css";
import { createGraphiQLFetcher } from "@graphiql/toolkit";
import { setNonce } from "get-nonce";
import { GraphiQL } from "graphiql";
import { createRoot } from "react-dom/client";
import { graphiqlProps } from "../../../app/web/graphiql.js";
import { listTabs, nameEditors } from "./accessibility";

const root = document.getElementById("root") as HTMLElement;
setNonce(document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "");
nameEditors();
listTabs(root);

createRoot(root).render(<GraphiQL {...graphiqlProps(createGraphiQLFetcher)} />);
