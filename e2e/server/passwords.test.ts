import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { saveStaffLogin } from "@/server/auth/staff";
import { password, runStaffCommand, signIn, signUp, uniqueEmail } from "../support/accounts";
import { authenticatorCode } from "../support/authenticator";
import { startBackend } from "../support/backend";
import { hasPostgres } from "../support/database";
import { resetToken, staffWithTwoFactor } from "../support/logins";
import { createRestClient } from "../support/rest-client";

const NEW = "the owner's new password";
const OTHER = "somebody else's password";

let backend;
let context;

beforeAll(async () => {
  backend = await startBackend();
  context = await backend.services.auth.$context;
});
afterEach(() => vi.restoreAllMocks());
afterAll(() => backend.close());

const whoIs = async (customer) => (await customer.query("account.get")).data;
const reset = (token, newPassword = NEW) =>
  backend.customer().auth("reset-password", { token, newPassword });
const change = (browser, newPassword = NEW, more = {}) =>
  browser.auth("change-password", { currentPassword: password, newPassword, ...more });
const opens = async (email, typed) =>
  (await backend.customer().auth("sign-in/email", { email, password: typed })).status === 200;
const sessionsOf = (email) =>
  backend.sql`select from sessions join users on users.id = user_id where email = ${email}`;

/** Holds a request after its next call of `method`, while `meanwhile` runs from start to end. */
async function interrupt(object, method, request, meanwhile) {
  const original = object[method];
  let hasRun = false;
  vi.spyOn(object, method).mockImplementationOnce(async (...args) => {
    const result = await original(...args);
    expect((await meanwhile()).status).toBe(200);
    hasRun = true;
    return result;
  });
  const reply = await request();
  expect(hasRun).toBe(true);
  return reply;
}

describe.skipIf(!hasPostgres)("a reset defeats", () => {
  test.each([
    ["a cookie", (body) => backend.customer().auth("sign-in/email", body)],
    ["a token", (body) => createRestClient(backend.url).send("POST /sessions", { body })],
  ])("a sign-in for %s that has checked the old password", async (_, send) => {
    const email = await signUp(backend.customer());
    const token = await resetToken(backend, email);
    const signingIn = () => send({ email, password });
    const reply = await interrupt(context.password, "verify", signingIn, () => reset(token));
    expect([reply.status, reply.headers.getSetCookie()]).toEqual([401, []]);
    expect(await sessionsOf(email)).toEqual([]);
  });

  test("a sign-in whose session is stored while the reset's transaction is open", async () => {
    const email = await signUp(backend.customer());
    const token = await resetToken(backend, email);
    const waiting = () => backend.sql`select from pg_stat_activity
      where datname = current_database() and wait_event_type = 'Lock'`;
    const requests = await backend.services.db.transaction(async (tx) => {
      // The reset stops at the links, when it has already ended the sessions.
      await tx.execute("select from verifications for update");
      const resetting = reset(token);
      await expect.poll(waiting).toHaveLength(1);
      const signingIn = backend.customer().auth("sign-in/email", { email, password });
      await expect.poll(waiting).toHaveLength(2);
      return [resetting, signingIn];
    });
    expect((await Promise.all(requests)).map((it) => it.status)).toEqual([200, 401]);
    expect(await sessionsOf(email)).toEqual([]);
  });

  test("every one of many sign-ins around it", async () => {
    const email = await signUp(backend.customer());
    const token = await resetToken(backend, email);
    const signingIn = () => backend.customer().auth("sign-in/email", { email, password });
    const replies = await Promise.all([signingIn(), reset(token), ...[1, 2, 3].map(signingIn)]);
    expect([replies[1].status, await sessionsOf(email)]).toEqual([200, []]);
  });

  test("a sign-in that is between its password and its code, and leaves the code needed", async () => {
    const { email, key } = await staffWithTwoFactor(backend);
    const token = await resetToken(backend, email);
    const signingIn = () =>
      backend
        .customer()
        .auth("sign-in/email", { email, password, code: authenticatorCode(key, 1) });
    // The plugin ends the password's session before it stores its wait for the code.
    const reply = await interrupt(context.internalAdapter, "deleteSession", signingIn, () =>
      reset(token),
    );
    expect([reply.status, await sessionsOf(email), await opens(email, NEW)]).toEqual([
      401,
      [],
      false,
    ]);
  });

  test("turning off two-factor sign-in, which would hand out a new session", async () => {
    const { email, browser } = await staffWithTwoFactor(backend);
    const token = await resetToken(backend, email);
    const turningOff = () => browser.auth("two-factor/disable", { password });
    const reply = await interrupt(context.password, "verify", turningOff, () => reset(token));
    expect([reply.status, await sessionsOf(email)]).toEqual([401, []]);
  });

  test("an older link that is being used", async () => {
    const email = await signUp(backend.customer());
    const [older, newer] = [await resetToken(backend, email), await resetToken(backend, email)];
    const usingOlder = () => reset(older, OTHER);
    const reply = await interrupt(context.password, "hash", usingOlder, () => reset(newer));
    expect([reply.status, await opens(email, NEW)]).toEqual([400, true]);
  });

  test("all but one of the links that are used at once", async () => {
    const email = await signUp(backend.customer());
    const [first, second] = [await resetToken(backend, email), await resetToken(backend, email)];
    const replies = await Promise.all([first, first, second].map((it, n) => reset(it, NEW + n)));
    const statuses = replies.map((it) => it.status);
    expect(statuses.toSorted()).toEqual([200, 400, 400]);
    expect(await opens(email, NEW + statuses.indexOf(200))).toBe(true);
  });

  test("a change of password that has checked the old one", async () => {
    const browser = backend.customer();
    const email = await signUp(browser);
    const token = await resetToken(backend, email);
    const changing = () => change(browser, OTHER, { revokeOtherSessions: true });
    const reply = await interrupt(context.password, "verify", changing, () => reset(token));
    expect([reply.status, await sessionsOf(email), await opens(email, NEW)]).toEqual([
      400,
      [],
      true,
    ]);
  });
});

test.each([
  ["a reset", async (email) => reset(await resetToken(backend, email)), false],
  ["a change of password", (_, browser) => change(browser), true],
  ["the staff command", (email) => saveStaffLogin(backend.services.db, email, NEW), false],
])("%s ends the other cookies, the tokens and the links", async (_, act, keepsOwn) => {
  const [own, app] = [backend.customer(), createRestClient(backend.url)];
  const email = await signUp(own);
  const other = await signIn(backend.customer(), email);
  await app.send("POST /sessions", { body: { email, password } });
  const link = await resetToken(backend, email);
  await act(email, own);
  expect([
    (await whoIs(own)) !== null,
    await whoIs(other),
    (await app.send("GET /account")).body.reason,
    (await reset(link, OTHER)).status,
    await opens(email, NEW),
  ]).toEqual([keepsOwn, null, "invalid_token", 400, true]);
});

/** Runs `act` while the database refuses to delete from a table. */
async function withFailingDeletes(table, act) {
  const { db } = backend.services;
  await db.execute(
    `create function refuse() returns trigger language plpgsql as 'begin raise sqlstate ''58030''; end'`,
  );
  await db.execute(`create trigger refuse before delete on ${table} execute function refuse()`);
  return act().finally(() => db.execute("drop function refuse cascade"));
}

test("a reset that fails half-way changes nothing, and its link still works", async () => {
  const browser = backend.customer();
  const email = await signUp(browser);
  const token = await resetToken(backend, email);
  expect((await withFailingDeletes("verifications", () => reset(token))).status).toBe(503);
  expect([await opens(email, password), (await whoIs(browser)).email]).toEqual([true, email]);
  expect((await reset(token)).status).toBe(200);
});

test("a reset gives a password to an account whose sign-up was cut off", async () => {
  const email = uniqueEmail();
  await backend.sql`insert into users (id, name, email) values (${email}, '', ${email})`;
  await reset(await resetToken(backend, email));
  expect(await opens(email, NEW)).toBe(true);
});

test("a sign-out that the database fails says so, and keeps the cookie for another try", async () => {
  const browser = backend.customer();
  const email = await signUp(browser);
  const signOut = () => browser.auth("sign-out", {});
  const failed = await withFailingDeletes("sessions", signOut);
  expect([failed.status, (await whoIs(browser)).email]).toEqual([503, email]);
  expect([(await signOut()).status, await sessionsOf(email)]).toEqual([200, []]);
  expect((await signOut()).status).toBe(200);
});

describe("a new password", () => {
  test("of staff needs 15 characters, and their old short one still works", async () => {
    const browser = backend.customer();
    const login = { name: "", email: uniqueEmail(), password: "8 enough" };
    await browser.auth("sign-up/email", login);
    await backend.sql`update users set is_staff = true where email = ${login.email}`;
    expect(await opens(login.email, login.password)).toBe(true);

    const token = await resetToken(backend, login.email);
    const ways = [
      (typed) => change(browser, typed, { currentPassword: login.password }),
      (typed) => reset(token, typed),
    ];
    for (const set of ways) {
      for (const short of ["a".repeat(14), "🔑".repeat(8)]) {
        const { status, text } = await set(short);
        expect([status, JSON.parse(text).fieldErrors]).toEqual([
          400,
          { newPassword: "Use at least 15 characters." },
        ]);
      }
    }
    expect((await reset(token, "a".repeat(15))).status).toBe(200);
  });

  test("of a customer needs 8", async () => {
    const token = await resetToken(backend, await signUp(backend.customer()));
    expect((await reset(token, "7 short")).status).toBe(400);
    expect((await reset(token, "8 enough")).status).toBe(200);
  });

  test.skipIf(!hasPostgres)("for `npm run staff` needs 15", async () => {
    await expect(
      runStaffCommand(backend.services.config, uniqueEmail(), "a".repeat(14)),
    ).rejects.toThrow("A staff password must have 15 to 128 characters.");
  });
});
