import postgres from "postgres";
import { startSimulator } from "@/simulator";
import { type AppServer, type AppServerOptions, startAppServer } from "./app-server";
import { createShopDatabase, isEmbedded } from "./database";
import type { Settings } from "./environment";

export type ShopOptions = {
  servers?: number;
  /** Settings for every server, including those added later. */
  env?: Settings;
  simulator?: Parameters<typeof startSimulator>[0];
  /** The PostgreSQL server on which to create the shop's database. */
  postgresUrl?: string;
};

export type Shop = Awaited<ReturnType<typeof startShop>>;

/** A whole shop: a fresh database with the demo catalog, a simulator, and app servers. */
export async function startShop(options: ShopOptions = {}) {
  const database = await createShopDatabase(options.postgresUrl);
  const simulator = await startSimulator(options.simulator);
  const servers: AppServer[] = [];
  let sql: postgres.Sql | undefined;

  async function addServer({ port, env }: Pick<AppServerOptions, "port" | "env"> = {}) {
    const server = await startAppServer({
      databaseUrl: database.url,
      simulator,
      port,
      env: { ...options.env, ...env },
    });
    servers.push(server);
    return server;
  }

  async function close(): Promise<void> {
    await Promise.all(servers.map((server) => server.kill()));
    await Promise.all([simulator.close(), sql?.end({ timeout: 0 })]);
    await database.drop();
  }

  try {
    for (let count = 0; count < (options.servers ?? 1); count++) await addServer();
  } catch (error) {
    await close();
    throw error;
  }

  return {
    simulator,
    databaseUrl: database.url,
    servers,
    addServer,
    close,
    get url(): string {
      if (!servers[0]) throw new Error("This shop has no server yet");
      return servers[0].url;
    },
    /** For arranging and inspecting rows. Count charges at the simulator instead. */
    get sql(): postgres.Sql {
      if (isEmbedded(database.url)) {
        throw new Error("shop.sql needs PostgreSQL: skip this test unless hasPostgres");
      }
      sql ??= postgres(database.url, { max: 4, onnotice: () => {} });
      return sql;
    },
  };
}
