// PostGraphile as its own production advice has it, with Spine's tokens and database role.
import { createSecretKey } from "node:crypto";
import { createServer } from "node:http";
import jwt from "jsonwebtoken";
import pg from "pg";
import { postgraphile } from "postgraphile";

const { DATABASE_URL, JWT_SECRET, POOL_SIZE } = process.env;
const key = createSecretKey(Buffer.from(JWT_SECRET));
const pool = new pg.Pool({ connectionString: DATABASE_URL, max: Number(POOL_SIZE) });

const handler = postgraphile(pool, "peer", {
  disableQueryLog: true,
  disableDefaultMutations: true,
  dynamicJson: true,
  pgSettings(request) {
    const token = request.headers.authorization.replace("Bearer ", "");
    const claims = jwt.verify(token, key, { algorithms: ["HS256"], audience: "spine" });
    return { "spine.tenant_id": claims.tenant };
  },
});
createServer(handler).listen(Number(process.argv[2]), "127.0.0.1");
