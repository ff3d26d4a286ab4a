import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const target = process.env.SPINE_URL ?? "http://127.0.0.1:8000";

export default defineConfig({
  base: "./",
  plugins: [react()],
  html: { cspNonce: "{{ nonce }}" }, // the API puts a new one here for each request
  build: {
    outDir: "../app/web/bundle",
    emptyOutDir: true,
    license: { fileName: "licenses.md" },
    reportCompressedSize: false,
    rolldownOptions: { input: ["index.html", "graphiql.html"] },
  },
  server: { proxy: { "/graphql": { target, ws: true }, "/api": { target } } },
});
