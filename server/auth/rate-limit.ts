import { createHmac } from "node:crypto";
import { getTableName, sql } from "drizzle-orm";
import ipaddr from "ipaddr.js";
import { RateLimiterPostgres, RateLimiterRes } from "rate-limiter-flexible";
import type { Database } from "../db/client";
import { prepared } from "../db/sql";
import { tooManyRequests } from "../refusal";
import type { Config } from "../runtime/config";
import { rateLimits } from "./schema";

export function createRateLimits(db: Database, { limits }: Config) {
  const busyNetwork = (what: string) => `Too many ${what} have come from your network.`;
  return {
    guests: hourlyLimit(db, "guests", limits.guestsPerAddress, busyNetwork("new visitors")),
    accountRequests: hourlyLimit(
      db,
      "accounts",
      limits.accountRequestsPerAddress,
      busyNetwork("sign-ins"),
    ),
    signIns: hourlyLimit(db, "sign-ins", 60, "There have been too many tries to sign in."),
    wrongCodes: hourlyLimit(db, "wrong-codes", 10, "There have been too many wrong codes."),
    unusedKeys: hourlyLimit(db, "unused-keys", 500, "Too many attempts have been canceled."),
    tokenReads: hourlyLimit(db, "token-reads", 1_000, busyNetwork("canceled attempts")),
    savedMethodCalls: hourlyLimit(
      db,
      "saved-methods",
      300,
      "Your saved ways to pay have been read too often.",
    ),
    // The checkout asks about a code at each pause in the typing, so one customer can spend a dozen.
    unknownCodes: hourlyLimit(db, "codes", 1_000, busyNetwork("unknown discount codes")),
    resetMails: hourlyLimit(db, "resets", 5, "We have already sent several links to that address."),
  };
}

export type RateLimits = ReturnType<typeof createRateLimits>;

/** Counts in the database, so that the limit holds across instances. Throws a 429 past it. */
function hourlyLimit(db: Database, name: string, perHour: number, message: string) {
  const limiter = hourlyLimiter(db, name, perHour);

  const refusalFor = ({ msBeforeNext }: RateLimiterRes) =>
    tooManyRequests(message, Math.ceil(msBeforeNext / 1000));

  async function spend(subject: string): Promise<void> {
    await limiter.consume(subject).catch((cause) => {
      throw cause instanceof RateLimiterRes ? refusalFor(cause) : cause;
    });
  }

  /** Throws where `spend` would, and counts nothing. */
  async function check(subject: string): Promise<void> {
    const used = await limiter.get(subject);
    if (used?.remainingPoints === 0) throw refusalFor(used);
  }

  /** For a try that was counted beforehand, and has turned out well. */
  const giveBack = (subject: string) => limiter.reward(subject);

  return Object.assign(spend, { check, giveBack });
}

/** Counts one more, as part of `tx`. Resolves to how many are left, which is negative past the limit. */
export async function spendHourly(tx: Database, name: string, perHour: number, subject: string) {
  const { consumedPoints } = await hourlyLimiter(tx, name, perHour).penalty(subject);
  return perHour - consumedPoints;
}

function hourlyLimiter(db: Database, name: string, perHour: number) {
  return new RateLimiterPostgres({
    storeClient: asNodePostgres(db),
    storeType: "client",
    tableName: getTableName(rateLimits),
    tableCreated: true,
    clearExpiredByTimeout: false,
    keyPrefix: name,
    points: perHour,
    duration: 3_600,
  });
}

/** The library's own Drizzle store imports Drizzle by a computed name, which no bundler follows. */
function asNodePostgres(db: Database) {
  return {
    async query({ text, values }: { text: string; values: unknown[] }) {
      const parts = text
        .replace(/;\s*$/, "")
        .split(/\$(\d+)/)
        .map((part, index) => (index % 2 ? sql`${values[Number(part) - 1]}` : sql.raw(part)));
      // As a WITH query, because Drizzle cannot prepare bare SQL.
      const { points, expire } = rateLimits;
      const counter = db.$with("counter", { points, expire }).as(sql.join(parts));
      const rows = await prepared(db.with(counter).select().from(counter));
      return { rows, rowCount: rows.length };
    },
  };
}

/**
 * Names the network that a request came from, for rate limits, without keeping its address.
 * Each proxy appends the address that it saw, so only the last entries cannot be made up.
 */
export function clientHashOf(headers: Headers, config: Config): string {
  const hops = (headers.get("x-forwarded-for") ?? "").split(",");
  const hop = hops[Math.max(hops.length - config.limits.trustedProxies, 0)] ?? "";
  const network = networkOf(hop.trim());
  return createHmac("sha256", config.appSecret).update(`client ${network}`).digest("base64url");
}

function networkOf(hop: string): string {
  // Some proxies add the client's port, which is new for each connection.
  const text = hop.replace(/^\[(.*)\](:\d+)?$/, "$1").replace(/^([\d.]+):\d+$/, "$1");
  if (!ipaddr.isValid(text)) return "unknown";
  const address = ipaddr.process(text);
  // One IPv6 subscriber has a whole /64 to choose from.
  return address.toByteArray().slice(0, 8).join(".");
}
