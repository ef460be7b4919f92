import { relations, sql } from "drizzle-orm";
import { bigint, boolean, index, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { createdAt, instant } from "../db/schema";

/**
 * Who owns keys, carts and orders. It is not better-auth's user, whose id changes when a guest
 * signs up: that would change a key's scope between two tries.
 */
export const customers = pgTable(
  "customers",
  {
    id: uuid().primaryKey().defaultRandom(),
    userId: text().references(() => users.id, { onDelete: "set null" }),
    /** The user that the row was made for. `userId` moves on when a guest signs in, and this stays. */
    firstUserId: text().notNull().unique("customers_one_own_per_user"),
    createdAt: createdAt(),
  },
  (table) => [index("customers_by_user").on(table.userId)],
);

/** In the shape that rate-limiter-flexible asks for. `expire` is in milliseconds since 1970. */
export const rateLimits = pgTable("rate_limits", {
  key: text().primaryKey(),
  points: integer().notNull(),
  expire: bigint({ mode: "number" }),
});

// The remaining tables have the shape that better-auth asks for.

const record = () => ({ id: text().primaryKey(), createdAt: createdAt(), updatedAt: createdAt() });
const userId = () =>
  text()
    .notNull()
    .references(() => users.id, { onDelete: "cascade" });

export const users = pgTable(
  "users",
  {
    ...record(),
    name: text().notNull(),
    email: text().notNull().unique(),
    emailVerified: boolean().notNull().default(false),
    image: text(),
    isAnonymous: boolean().notNull().default(false),
    isStaff: boolean().notNull().default(false),
    twoFactorEnabled: boolean().notNull().default(false),
  },
  (table) => [index("users_staff").on(table.email).where(sql`${table.isStaff}`)],
);

export const sessions = pgTable(
  "sessions",
  {
    ...record(),
    userId: userId(),
    token: text().notNull().unique(),
    expiresAt: instant().notNull(),
    ipAddress: text(),
    userAgent: text(),
  },
  (table) => [
    index("sessions_by_user").on(table.userId),
    index("sessions_by_expiry").on(table.expiresAt),
  ],
);

export const accounts = pgTable(
  "accounts",
  {
    ...record(),
    userId: userId(),
    accountId: text().notNull(),
    providerId: text().notNull(),
    accessToken: text(),
    refreshToken: text(),
    idToken: text(),
    accessTokenExpiresAt: instant(),
    refreshTokenExpiresAt: instant(),
    scope: text(),
    password: text(),
  },
  (table) => [index("accounts_by_user").on(table.userId)],
);

/** `secret` and `backupCodes` are encrypted with APP_SECRET. */
export const twoFactors = pgTable("two_factors", {
  id: text().primaryKey(),
  userId: userId().unique("two_factors_one_per_user"),
  secret: text().notNull(),
  backupCodes: text().notNull(),
  verified: boolean().notNull().default(false),
  failedVerificationCount: integer().notNull().default(0),
  lockedUntil: instant(),
});

export const verifications = pgTable(
  "verifications",
  {
    ...record(),
    identifier: text().notNull(),
    value: text().notNull(),
    expiresAt: instant().notNull(),
  },
  (table) => [index("verifications_by_identifier").on(table.identifier)],
);

/** The column for a row's owner. Its foreign key keeps a guest who has such a row from being pruned. */
export const customerId = () =>
  uuid()
    .notNull()
    .references(() => customers.id);

// With these, better-auth reads a session and its user in one query.

export const userRelations = relations(users, ({ many }) => ({ accounts: many(accounts) }));
export const sessionRelations = relations(sessions, ({ one }) => ({
  user: one(users, { fields: [sessions.userId], references: [users.id] }),
}));
export const accountRelations = relations(accounts, ({ one }) => ({
  user: one(users, { fields: [accounts.userId], references: [users.id] }),
}));
