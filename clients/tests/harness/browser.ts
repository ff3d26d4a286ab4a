// What the example app needs of a browser, and Node lacks. It is loaded before each test file.
import "fake-indexeddb/auto";
import { EventSource } from "eventsource";
import { WebSocket as NodeSocket } from "ws";
import { relayUrl } from "./network.js";

// One that is closed while it connects has an error that nobody hears. Only Node throws it.
class WebSocket extends NodeSocket {
  constructor(url: string, protocol: string) {
    super(url, protocol);
    this.on("error", () => {});
  }
}

let lastTurn: Promise<unknown> = Promise.resolve();

function request(_name: string, turn: () => unknown) {
  const result = lastTurn.then(turn);
  lastTurn = result.catch(() => {});
  return result;
}

const missing = {
  EventSource,
  WebSocket,
  location: new URL(relayUrl),
  navigator: { locks: { request } },
};
for (const [name, value] of Object.entries(missing)) {
  Object.defineProperty(globalThis, name, { value });
}
