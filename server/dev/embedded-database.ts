import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { connect } from "../db/client";
import { SetupError } from "../runtime/settings";
import { serveCommands } from "./command-socket";

/** PGlite behind a socket, so that development uses production's driver and result shapes. */
export async function openEmbeddedDatabase(dataDirectory: string) {
  mkdirSync(dataDirectory, { recursive: true, mode: 0o700 });
  const lockFile = join(dataDirectory, "database.pid");
  takeLock(lockFile);

  // The sockets give a superuser with no password, so they get a private directory. It is not under
  // the project, whose path may exceed the 104 bytes that macOS allows for a socket.
  const socketDirectory = mkdtempSync(join(tmpdir(), "payonce-"));
  const socketPath = join(socketDirectory, "db");
  const release = () => {
    rmSync(socketDirectory, { recursive: true, force: true });
    rmSync(lockFile, { force: true });
  };
  process.once("exit", release);

  const pglite = await PGlite.create(join(dataDirectory, "database"));
  const server = new PGLiteSocketServer({ db: pglite, path: socketPath, maxConnections: 2 });
  await server.start();
  // PGlite has one session: a second connection interleaves with the first and hangs both, and
  // so does an idle-transaction timeout.
  const connection = connect("postgres://postgres@localhost/postgres", { poolSize: 1, socketPath });
  const stopServing = await serveCommands(connection, dataDirectory, join(socketDirectory, "cli"));

  return {
    ...connection,
    async close() {
      await stopServing();
      await connection.close();
      await server.stop();
      await pglite.close();
      process.off("exit", release);
      release();
    },
  };
}

/** PGlite does not lock its directory, and two processes in it lose commits or corrupt it. */
function takeLock(lockFile: string): void {
  try {
    writeFileSync(lockFile, String(process.pid), { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    const holder = Number(readFileSync(lockFile, "utf8"));
    if (isRunning(holder)) {
      throw new SetupError(
        `The embedded database is in use by process ${holder}, probably \`next dev\`. Stop it, ` +
          `or set DATABASE_URL. If that process is not PayOnce, delete ${lockFile}.`,
      );
    }
    rmSync(lockFile);
    takeLock(lockFile);
  }
}

function isRunning(pid: number): boolean {
  // A restarted container gives the new server the pid of the dead one.
  if (!pid || pid === process.pid) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
