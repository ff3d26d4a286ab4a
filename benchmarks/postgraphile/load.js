// Sends the given bodies in turn, and prints how many were answered with data, and how quickly.
import { readFileSync } from "node:fs";
import autocannon from "autocannon";

const { url, tokens, bodies, seconds } = JSON.parse(readFileSync(0, "utf8"));
let opened = 0;
const result = await autocannon({
  url,
  connections: tokens.length,
  duration: seconds,
  method: "POST",
  // Each connection is another member, and starts at another body.
  setupClient(client) {
    const number = opened++;
    const headers = { authorization: `Bearer ${tokens[number]}`, "content-type": "application/json" };
    const start = Math.floor((number * bodies.length) / tokens.length);
    const own = [...bodies.slice(start), ...bodies.slice(0, start)];
    client.setRequests(own.map((body) => ({ headers, body })));
  },
  verifyBody: (body) => body.startsWith('{"data"') && !body.includes('"errors"'),
});
const failures = result.errors + result.non2xx + result.mismatches;
console.log(JSON.stringify({ rate: result.requests.total / result.duration, failures }));
