import { connect } from "node:net";
import postgres from "postgres";
import { expect, onTestFinished, test, vi } from "vitest";
import { createDatabase, hasPostgres } from "@/e2e/support/database";
import { cleanEnvironment } from "./environment";
import { reservePort } from "./ports";
import { findPostgres, startPostgres } from "./postgres";
import { startProcess, waitUntilReady } from "./processes";

test("child processes get none of the developer's settings", () => {
  vi.stubEnv("DATABASE_URL", "postgres://127.0.0.1/mine");
  vi.stubEnv("STRIPE_SECRET_KEY", "sk_test_mine");
  onTestFinished(() => void vi.unstubAllEnvs());

  expect(JSON.stringify(cleanEnvironment())).not.toMatch(/[/_]mine"/);
});

test("each database starts empty", async () => {
  for (let round = 0; round < 2; round++) {
    const database = await createDatabase();
    onTestFinished(database.drop);
    await expect(query(database.url, "create table notes (id int)")).resolves.toEqual([]);
  }
});

test.skipIf(!hasPostgres || !findPostgres())("PostgreSQL keeps a commit over a crash", async () => {
  const server = await startPostgres({ durable: true });
  onTestFinished(server.stop);
  await query(server.url, "create table notes as select 1 as id");

  await server.crash();
  await expect(query(server.url, "select 1")).rejects.toThrow();
  await server.restart();

  expect(await query(server.url, "select id from notes")).toEqual([{ id: 1 }]);
});

test("a server that exits while starting fails at once, with its output", async () => {
  const server = startProcess(process.execPath, ["-e", "console.log('no luck'); process.exit(3)"]);

  await expect(waitUntilReady("It", server, () => false)).rejects.toThrow(/with 3:\nno luck/);
});

test("a server does not outlive a test process that is killed", async () => {
  const port = await reservePort();
  const listen = `require("net").createServer().listen(${port}, "127.0.0.1")`;
  const script = `import("./e2e/support/processes.ts").then(({ startProcess }) => {
    startProcess(process.execPath, ["-e", ${JSON.stringify(listen)}]);
    console.log("started");
  })`;
  const parent = startProcess(process.execPath, ["--import", "tsx", "-e", script]);
  await waitUntilReady("It", parent, () => parent.logs().includes("started") && isListening(port));

  await parent.end("SIGKILL");

  await expect.poll(() => isListening(port)).toBe(false);
});

async function query(url: string, statement: string) {
  const sql = postgres(url, { max: 1 });
  try {
    return [...(await sql.unsafe(statement))];
  } finally {
    await sql.end();
  }
}

function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => {
      socket.destroy();
      resolve(true);
    });
    socket.on("error", () => resolve(false));
  });
}
