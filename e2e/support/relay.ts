import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

/** A loopback address in front of a database, as a DNS name or a host's proxy is. */
export async function relayForTest(databaseUrl: string) {
  const clients = new Set<Socket>();
  const relay = {
    url: "",
    /** Where new connections go. Those that are open stay where they are. */
    target: databaseUrl,
    /** New connections wait for this. */
    awake: Promise.resolve() as Promise<unknown>,
    /** Requests that were sent in all, and the most that one connection had unanswered at once. */
    statements: 0,
    mostInFlight: 0,
    connections: () => clients.size,
    /** Open connections get no more answers, not even to their close. */
    goSilent() {
      for (const client of clients) client.unpipe().pause();
    },
  };

  function countStatements(client: Socket, server: Socket): void {
    let inFlight = 0;
    onMessages(client, (type) => {
      // A simple query, or the Execute of an extended one.
      if (type !== "Q" && type !== "E") return;
      relay.statements++;
      relay.mostInFlight = Math.max(relay.mostInFlight, ++inFlight);
    });
    onMessages(server, (type) => {
      // ReadyForQuery.
      if (type === "Z" && inFlight > 0) inFlight--;
    });
  }

  const listener = createServer({ noDelay: true }, async (client) => {
    clients.add(client);
    client.on("error", () => {}).on("close", () => clients.delete(client));
    await relay.awake;
    if (client.destroyed) return;
    const { hostname: host, port } = new URL(relay.target);
    const server = connect({ host, port: Number(port || 5432), noDelay: true });
    server.on("error", () => client.destroy());
    client.on("close", () => server.destroy());
    countStatements(client, server);
    client.pipe(server).pipe(client);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    listener.close();
    for (const client of clients) client.destroy();
  });
  const url = new URL(databaseUrl);
  url.host = `127.0.0.1:${(listener.address() as AddressInfo).port}`;
  relay.url = url.href;
  return relay;
}

/** Splits a stream into PostgreSQL's messages: a type byte, which the first lacks, and a length. */
function onMessages(socket: Socket, listener: (type: string) => void): void {
  let unread = Buffer.alloc(0);
  socket.on("data", (chunk) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 5) {
      const typeLength = unread[0] === 0 ? 0 : 1;
      const end = typeLength + unread.readUInt32BE(typeLength);
      if (unread.length < end) return;
      listener(unread.toString("latin1", 0, typeLength));
      unread = unread.subarray(end);
    }
  });
}
