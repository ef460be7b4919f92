import { once } from "node:events";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import type { connect } from "../db/client";
import { migrate } from "../db/migrate";
import { type Report, runSql } from "./run-sql";

// Only one process can open the embedded database, so that one runs the commands of the others.

type Command = { name: "migrate" } | { name: "sql"; text: string };

const addressFileIn = (dataDirectory: string) =>
  join(/* turbopackIgnore: true */ dataDirectory, "commands.address");

/** Whoever can open `socketPath` is a superuser. Resolves to a function that stops listening. */
export async function serveCommands(
  { db, pool }: ReturnType<typeof connect>,
  dataDirectory: string,
  socketPath: string,
) {
  async function run(command: Command): Promise<Report> {
    if (command.name === "sql") return runSql(pool, command.text);
    await migrate(db);
    return {};
  }

  const server = createServer(async (incoming, response) => {
    const report = await (json(incoming) as Promise<Command>)
      .then(run)
      .catch((error: Error) => ({ problem: error.message }));
    response.end(JSON.stringify(report));
  });
  await once(server.listen(socketPath).unref(), "listening");
  writeFileSync(addressFileIn(dataDirectory), socketPath);
  return () => once(server.close(), "close");
}

/** Undefined if no process has the database open. */
export async function sendCommand(dataDirectory: string, command: Command) {
  const addressFile = addressFileIn(dataDirectory);
  if (!existsSync(addressFile)) return undefined;
  const socketPath = readFileSync(addressFile, "utf8");
  // The address outlives its server, and another user could since have taken the path.
  if (statSync(socketPath, { throwIfNoEntry: false })?.uid !== process.getuid?.()) return undefined;

  const outgoing = request({ socketPath, method: "POST", agent: false });
  try {
    const [response] = await once(outgoing.end(JSON.stringify(command)), "response");
    return (await json(response)) as Report;
  } catch (error) {
    // A server that was killed leaves its socket behind.
    if ((error as NodeJS.ErrnoException).code === "ECONNREFUSED") return undefined;
    return {
      problem: "The dev server stopped before it answered. Check whether this took effect.",
    };
  }
}
