// The floor's work in a Colyseus room: no rules, no state, no storage.
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

const MOVE = 0;
// With their four bytes of framing, these are as long as the floor's messages.
const EVENT = Buffer.alloc(13);
const EVENT_AND_REPLY = Buffer.alloc(21);

class Relay extends Room {
  maxClients = 2;
  // There is no state to patch, and null would start a clock at 60 ticks a second.
  patchRate = 2 ** 31 - 1;

  onCreate() {
    // Raw bytes spare it MessagePack, as the floor is spared bincode.
    this.onMessageBytes(MOVE, (mover) => {
      for (const client of this.clients) {
        client.sendBytes(MOVE, client === mover ? EVENT_AND_REPLY : EVENT);
      }
    });
  }
}

// It pings no more often than Portside does.
const transport = new WebSocketTransport({ pingInterval: 15_000 });
const server = new Server({ transport, greet: false });
server.define("relay", Relay);
await server.listen(0, "127.0.0.1");
console.log(`Listening on 127.0.0.1:${transport.server.address().port}`);
