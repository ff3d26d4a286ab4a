// Sends the given bodies in turn, and prints how many were answered with data, and how quickly.
import { readFileSync } from "node:fs";
import autocannon from "autocannon";

const { url, token, bodies, seconds, connections } = JSON.parse(readFileSync(0, "utf8"));
const result = await autocannon({
  url,
  connections,
  duration: seconds,
  method: "POST",
  headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
  requests: bodies.map((body) => ({ body })),
  verifyBody: (body) => body.startsWith('{"data"') && !body.includes('"errors"'),
});
const failures = result.errors + result.non2xx + result.mismatches;
console.log(JSON.stringify({ rate: result.requests.total / result.duration, failures }));
