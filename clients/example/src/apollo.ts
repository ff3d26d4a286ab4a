import { ApolloClient, ApolloLink, HttpLink, InMemoryCache } from "@apollo/client";
import { SetContextLink } from "@apollo/client/link/context";
import { RetryLink } from "@apollo/client/link/retry";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { relayStylePagination } from "@apollo/client/utilities";
import { createClient } from "graphql-ws";
import { codeOf } from "./errors.js";
import generated from "./generated.js";
import { authorization, spine } from "./session.js";

const withoutId = [
  "Viewer", "Projection", "Navigation", "Onboarding", "Plan", "Entity360",
  "Dashboards", "Dashboard", "Spaces", "PersonalSpace", "WorkSpace", "TeamSpace",
];
const cache = new InMemoryCache({
  possibleTypes: generated.possibleTypes,
  typePolicies: {
    ...Object.fromEntries(withoutId.map((type) => [type, { merge: true }])),
    Member: { keyFields: ["userId"] },
    Query: { fields: { accounts: relayStylePagination(["filter", "orderBy", "asOf"]) } },
  },
});

export const socket = createClient({
  url: `${spine.replace("http", "ws")}/graphql`,
  connectionParams: () => authorization(),
  retryAttempts: 0, // it would send the first cursor again; see follow.ts
});

const http = ApolloLink.from([
  new SetContextLink(async ({ headers }) => ({
    headers: { ...headers, ...(await authorization()) },
  })),
  new RetryLink({
    attempts: {
      retryIf: (error, operation) =>
        !codeOf(error) &&
        (operation.operationType === "query" ||
          "x-idempotency-key" in operation.getContext().headers),
    },
  }),
  new HttpLink({ uri: `${spine}/graphql` }),
]);

const link = ApolloLink.split(
  ({ operationType }) => operationType === "subscription",
  new GraphQLWsLink(socket),
  http,
);

export const apollo = new ApolloClient({ cache, link });
