import type { SpawnOptions } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { chmod, chown, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { cleanEnvironment } from "./environment";
import { reservePort } from "./ports";
import {
  isRoot,
  type ManagedProcess,
  outputOf,
  runIfAbandoned,
  runProcess,
  startProcess,
  waitUntilReady,
} from "./processes";

const OLDEST_SUPPORTED_VERSION = 15;

/** The directory that holds a recent enough PostgreSQL server, if there is one. */
export function findPostgres(): string | undefined {
  const chosen = process.env.TEST_POSTGRES_BIN;
  const candidates = chosen
    ? [chosen]
    : [
        ...(process.env.PATH ?? "").split(delimiter),
        ...binDirectories("/usr/lib/postgresql", /^\d+$/),
        ...binDirectories("/opt/homebrew/opt", /^postgresql/),
        ...binDirectories("/usr/local/opt", /^postgresql/),
        ...binDirectories("/Applications/Postgres.app/Contents/Versions", /^\d+$/),
      ];
  const found = candidates.find((directory) => {
    if (!existsSync(join(directory, "initdb"))) return false;
    const version = outputOf(join(directory, "postgres"), "--version")?.match(/\d+/);
    return Number(version?.[0]) >= OLDEST_SUPPORTED_VERSION;
  });
  // A directory on PATH may have links to only some of the programs.
  return found && dirname(realpathSync(join(found, "initdb")));
}

function binDirectories(parent: string, pattern: RegExp): string[] {
  if (!existsSync(parent)) return [];
  const versions = readdirSync(parent).filter((name) => pattern.test(name));
  return versions.sort((a, b) => b.localeCompare(a)).map((name) => join(parent, name, "bin"));
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/**
 * Starts a throwaway PostgreSQL. Only a durable one flushes its commits to disk. With `tlsName` it
 * offers TLS, under a self-signed certificate for that name.
 */
export async function startPostgres({ durable = false, tlsName = "" } = {}) {
  const bin = findPostgres();
  if (!bin) throw new Error(`Found no PostgreSQL ${OLDEST_SUPPORTED_VERSION} or later`);
  const port = await reservePort();
  const cluster = await createCluster(bin);
  const certificate = join(cluster.spawnOptions.cwd, "data/server.crt");
  if (tlsName) await createCertificate(tlsName, certificate, cluster.spawnOptions);
  const args = Object.entries({
    port,
    listen_addresses: "127.0.0.1",
    // No Unix socket, whose path could pass macOS's limit of 104 bytes.
    unix_socket_directories: "",
    max_connections: 300,
    ssl: tlsName ? "on" : "off",
    fsync: durable ? "on" : "off",
  }).map(([name, value]) => `--${name}=${value}`);

  async function launch(...overrides: string[]): Promise<ManagedProcess> {
    const started = startProcess(join(cluster.bin, "postgres"), [...args, ...overrides], {
      ...cluster.spawnOptions,
      orphanSignal: "QUIT",
    });
    await waitUntilReady("PostgreSQL", started, () =>
      started.logs().includes("ready to accept connections"),
    );
    return started;
  }

  let server = await launch();

  /** Ends the server with no checkpoint, losing whatever it had not yet written. */
  async function crash(): Promise<void> {
    await server.end("SIGQUIT");
  }

  const url = `postgres://postgres:${cluster.password}@127.0.0.1:${port}/postgres`;

  /** Copies the server as it runs. `failOver` puts the copy in its place, without the later commits. */
  async function copy() {
    const { cwd } = cluster.spawnOptions;
    const [data, copied] = [join(cwd, "data"), join(cwd, `copy-${randomBytes(4).toString("hex")}`)];
    const options = ["--checkpoint=fast", "--no-sync", "--no-manifest", `--pgdata=${copied}`];
    await runProcess(
      join(cluster.bin, "pg_basebackup"),
      [...options, `--dbname=${url}`],
      cluster.spawnOptions,
    );
    return {
      /** Runs the copy on another port, and leaves this server up. */
      async startBeside() {
        const port = await reservePort();
        const beside = await launch("-D", copied, `--port=${port}`);
        return { port, stop: () => beside.end("SIGQUIT") };
      },
      async failOver(): Promise<void> {
        await crash();
        await rm(data, { recursive: true });
        await rename(copied, data);
        server = await launch();
      },
    };
  }

  return {
    url,
    certificate,
    crash,
    copy,
    /** Starts again on the same port and data, after a clean shutdown if it is still up. */
    async restart(): Promise<void> {
      await server.end("SIGINT");
      server = await launch();
    },
    async stop(): Promise<void> {
      await crash();
      await cluster.remove();
    },
  };
}

async function createCertificate(name: string, path: string, owner: SpawnOptions): Promise<void> {
  const key = path.replace(/crt$/, "key");
  const subject = ["-subj", `/CN=${name}`, "-addext", `subjectAltName=DNS:${name}`];
  const files = ["-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", path];
  await runProcess("openssl", ["req", "-x509", ...subject, ...files], owner);
  // PostgreSQL refuses a key that others can read.
  await chmod(key, 0o600);
}

async function createCluster(bin: string) {
  // Root's own temporary directory may be closed to the user that the server runs as.
  const directory = await mkdtemp(join(isRoot ? "/tmp" : tmpdir(), "payonce-postgres-"));
  const cancelRemoval = runIfAbandoned("rm", "-rf", directory);
  const owner = isRoot ? unprivilegedUser() : undefined;
  if (owner) await chown(directory, owner.uid, owner.gid);

  // Without a password, any user of this machine could be a superuser over loopback.
  const password = randomBytes(16).toString("hex");
  await writeFile(join(directory, "password"), password);
  if (owner) await chown(join(directory, "password"), owner.uid, owner.gid);

  // On macOS the server refuses to start without a valid locale.
  const env = cleanEnvironment({ PGDATA: join(directory, "data"), LC_ALL: "C" });
  const spawnOptions = { ...owner, cwd: directory, env };
  const access = ["--username=postgres", "--auth=scram-sha-256", "--pwfile=password"];
  const format = ["--encoding=UTF8", "--no-locale", "--no-sync"];
  await runProcess(join(bin, "initdb"), [...access, ...format], spawnOptions);

  async function remove(): Promise<void> {
    await rm(directory, { recursive: true, force: true });
    cancelRemoval();
  }
  return { bin, password, spawnOptions, remove };
}

/** PostgreSQL refuses to run as root. */
function unprivilegedUser(): { uid: number; gid: number } {
  const name = outputOf("id", "-u", "postgres") ? "postgres" : "nobody";
  return { uid: Number(outputOf("id", "-u", name)), gid: Number(outputOf("id", "-g", name)) };
}
