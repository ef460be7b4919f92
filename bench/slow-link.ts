import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

/** Long enough to dwarf the time of the work itself, so that extra time counts round trips. */
export const LONG_DELAY_MS = 100;

/** A loopback proxy in front of a database, which holds back each reply for `delayMs`. */
export async function startSlowLink(databaseUrl: string, delayMs: number) {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port), noDelay: true };
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect(target);
    const later = (action: () => void) => setTimeout(action, delayMs);
    client.on("error", () => server.destroy()).pipe(server);
    server.on("data", (reply) => later(() => client.write(reply)));
    server.on("error", () => {}).on("close", () => later(() => client.end()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  url.port = String((proxy.address() as AddressInfo).port);
  return { url: url.href, close: () => proxy.close() };
}
