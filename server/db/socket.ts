import { once } from "node:events";
import { connect, type Socket } from "node:net";

/**
 * Opens sockets that are destroyed after a silence. When postgres.js closes a connection, that keeps
 * its place in the pool until the server answers, which a host that has vanished never does.
 */
export function socketsWithTimeout(silenceSeconds: number) {
  return async (
    { path }: { path?: string | false },
    host: string,
    port: number,
  ): Promise<Socket> => {
    const socket = connect(path ? { path } : { host, port }).setNoDelay();
    socket.setTimeout(silenceSeconds * 1000, () => {
      socket.destroy(Object.assign(new Error("The database is silent"), { code: "ETIMEDOUT" }));
    });
    await once(socket, "connect");
    return socket;
  };
}
