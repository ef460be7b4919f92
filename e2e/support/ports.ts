import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

// Below the range from which Linux and macOS hand out ports, so no outgoing connection can take
// one between our choosing it and a server listening on it, or while that server restarts.
const FIRST_PORT = 20_000;
const LAST_PORT = 32_000;
const MAX_TRIES = 100;

/** A free loopback port that no other test process will be given while this one lives. */
export async function reservePort(): Promise<number> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    if (await tryToReserve(port)) return port;
  }
  throw new Error(`Found no free port between ${FIRST_PORT} and ${LAST_PORT}`);
}

async function tryToReserve(port: number): Promise<boolean> {
  // The UDP port of the same number is the lock, which the system frees when this process ends.
  const lock = createSocket("udp4").unref();
  try {
    await once(lock.bind(port, "127.0.0.1"), "listening");
    const probe = createServer();
    await once(probe.listen(port, "127.0.0.1"), "listening");
    await once(probe.close(), "close");
    return true;
  } catch {
    lock.close();
    return false;
  }
}
