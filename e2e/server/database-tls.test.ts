import dns from "node:dns";
import { sql } from "drizzle-orm";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { openDatabase } from "@/server/db/open";
import { needsVerifiedTls } from "@/server/db/tls";
import { readSettings } from "@/server/runtime/settings";
import { hasPostgres } from "../support/database";
import { startPostgres } from "../support/postgres";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["me:secret@db.shop.test/shop", true],
  ["db:5432/shop", true],
  ["10.0.0.5/shop", true],
  ["[2001:db8::1]/shop", true],
  ["localhost.shop.test/shop", true],
  ["127.0.0.1.shop.test/shop", true],
  ["localhost:secret@db.shop.test/shop", true],
  ["localhost,db.shop.test/shop", true],
  ["localhost/shop?host=db.shop.test", true],
  ["db.shop.test/shop?sslmode=", true],
  ["db.shop.test/shop?application_name=sslmode=disable", true],
  ["db.shop.test/shop?sslmode=disable", false],
  ["db.shop.test/shop?application_name=shop&ssl=false", false],
  ["me@LOCALHOST:5432/shop", false],
  ["127.0.0.2/shop", false],
  ["[::1]:5432/shop", false],
  ["/shop?host=/run/postgresql", false],
  ["%2Frun%2Fpostgresql/shop", false],
])("postgres://%s is held to verified TLS: %s", (rest, expected) => {
  expect(needsVerifiedTls(`postgres://${rest}`)).toBe(expected);
});

test("a host that PGHOST names is judged too", () => {
  vi.stubEnv("PGHOST", "db.shop.test");
  expect(needsVerifiedTls("postgres:///shop")).toBe(true);
});

describe.skipIf(!hasPostgres)("a remote database", () => {
  const NAME = "db.shop.test";
  let secure;

  beforeAll(async () => {
    secure = await startPostgres({ tlsName: NAME });
    const { lookup } = dns;
    vi.spyOn(dns, "lookup").mockImplementation((_, ...rest) => lookup("127.0.0.1", ...rest));
  });
  afterAll(() => secure.stop());

  async function isEncrypted(server, query = "", name = NAME) {
    const DATABASE_URL = `${server.url.replace("127.0.0.1", name)}?${query}`;
    const { db, patientDb, checkReadiness, close } = await openDatabase(
      readSettings({ DATABASE_URL }),
      { shouldMigrate: false },
    );
    const own = sql`select ssl from pg_stat_ssl where pid = pg_backend_pid()`;
    const [[main], [patient]] = await Promise.all([db.execute(own), patientDb.execute(own)]);
    const readiness = await checkReadiness().finally(close);
    expect([readiness, patient.ssl]).toEqual(["ready", main.ssl]);
    return main.ssl;
  }

  test("needs a certificate from a trusted CA, for its own name", async () => {
    const trusted = `sslrootcert=${secure.certificate}`;
    await expect(isEncrypted(secure)).rejects.toThrow(/self.signed.*sslrootcert=/);
    expect(await isEncrypted(secure, trusted)).toBe(true);
    await expect(isEncrypted(secure, trusted, "other.shop.test")).rejects.toThrow(
      /not trusted: Hostname/,
    );
    await expect(isEncrypted(secure, `${trusted}.gone`)).rejects.toThrow("cannot be read");
  });

  test("is reached as its URL says, whatever PGSSLMODE does", async () => {
    vi.stubEnv("PGSSLMODE", "disable");
    await expect(isEncrypted(secure)).rejects.toThrow("not trusted");
    expect(await isEncrypted(secure, "sslmode=require")).toBe(true);
    expect(await isEncrypted(secure, "sslmode=prefer")).toBe(true);
    expect(await isEncrypted(secure, "sslmode=disable")).toBe(false);
  });

  test("is refused without TLS, and the error names the fix", async () => {
    const plain = await startPostgres();
    try {
      await expect(isEncrypted(plain)).rejects.toThrow("add sslmode=disable");
      expect(await isEncrypted(plain, "sslmode=disable")).toBe(false);
      expect(await isEncrypted(plain, "", "localhost")).toBe(false);
    } finally {
      await plain.stop();
    }
  });
});
