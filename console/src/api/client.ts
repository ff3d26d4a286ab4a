import { Client, cacheExchange, fetchExchange } from "urql";
import { authorizedFetch } from "./http";

/** For queries and mutations. A mutation's reply refetches every query that holds its types. */
export const newClient = () =>
  new Client({
    url: "graphql",
    fetch: authorizedFetch,
    preferGetMethod: false, // searches and filters stay out of proxies' logs
    requestPolicy: "cache-and-network",
    exchanges: [cacheExchange, fetchExchange],
  });
