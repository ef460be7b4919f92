import { existsSync } from "node:fs";
import { chmod, mkdtemp, rm, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { reservePort } from "./ports";
import { isRoot, startProcess, waitUntilReady } from "./processes";

export function findPgBouncer(): string | undefined {
  return [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
    .map((directory) => join(directory, "pgbouncer"))
    .find((path) => existsSync(path));
}

/** Puts a transaction pooler in front of one database, with fewer connections than its clients. */
export async function startPgBouncer(databaseUrl: string) {
  const bin = findPgBouncer();
  if (!bin) throw new Error("Found no pgbouncer");
  const url = new URL(databaseUrl);
  const port = await reservePort();
  const directory = await mkdtemp("/tmp/payonce-pgbouncer-");
  // It refuses to run as root, and reads its files again as the user that it becomes.
  if (isRoot) await chmod(directory, 0o755);
  const [user, password] = [url.username, url.password].map(decodeURIComponent);
  await writeFile(join(directory, "users"), `"${user}" "${password}"\n`);
  await writeFile(
    join(directory, "pgbouncer.ini"),
    `[databases]
* = host=${url.hostname} port=${url.port || 5432}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = ${join(directory, "users")}
pool_mode = transaction
default_pool_size = 4
`,
  );
  const args = [...(isRoot ? ["--user=nobody"] : []), join(directory, "pgbouncer.ini")];
  const pooler = startProcess(bin, args);
  await waitUntilReady("PgBouncer", pooler, () => pooler.logs().includes("process up"));
  url.host = `127.0.0.1:${port}`;
  return {
    url: url.href,
    async stop() {
      await pooler.end("SIGKILL");
      await rm(directory, { recursive: true });
    },
  };
}
