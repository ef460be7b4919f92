import { describe, expect, test, vi } from "vitest";
import { ACCOUNT_HEADER } from "@/lib/protocol";
import { findResetLogin } from "@/server/auth/logins";
import { judgeRequests } from "@/server/auth/own-machine";
import { saveStaffLogin } from "@/server/auth/staff";
import { password, runStaffCommand, signIn, signUp, uniqueEmail } from "../support/accounts";
import { cookieHeader, storeCookies } from "../support/customer";
import { hasPostgres } from "../support/database";
import { atCheckout, backendForTest, cards, checkoutForTest } from "../support/fixtures";

const whoIs = async (customer) => (await customer.query("account.get")).data;

/** An account that exists already, with an order and a cart of its own on another device. */
async function olderAccount(backend) {
  const laptop = await atCheckout(backend);
  const email = await signUp(laptop.customer);
  await laptop.pay();
  await laptop.customer.prepareCheckout(backend.simulator, { quantity: 5 });
  return { ...laptop, email };
}

describe("a guest who signs in", () => {
  test("keeps their cart and orders, and gains the account's", async () => {
    const backend = await backendForTest();
    const { email } = await olderAccount(backend);
    const { customer, simulator, pay, orders } = await atCheckout(backend);
    await pay();
    const next = await customer.prepareCheckout(simulator, { quantity: 2 });
    await signIn(customer, email);
    expect((await customer.query("cart.get")).data).toMatchObject({ id: next.cartId, total: 9500 });
    expect((await pay({ ...next, expectedTotal: 9500 })).data.status).toBe("succeeded");
    expect(await orders()).toHaveLength(3);
    // The account's older cart does not come back with the next item.
    expect(
      (await customer.prepareCheckout(simulator, { productId: "icon-set" })).expectedTotal,
    ).toBe(2400);
    expect(
      (await (await signIn(backend.customer(), email)).query("orders.list")).data.orders,
    ).toHaveLength(3);
  });

  test.each(["sign-in", "sign-up"])(
    "and loses the reply gets a session from a %s under the cookie that has ended",
    async (action) => {
      const backend = await backendForTest();
      const known = await signUp(backend.customer());
      const { customer } = await atCheckout(backend);
      const headers = { cookie: customer.cookie() };
      await signIn(customer, known);

      const email = action === "sign-in" ? known : uniqueEmail();
      await customer.auth(`${action}/email`, { name: "", email, password }, { headers });
      expect(await whoIs(customer)).toMatchObject({ email });
    },
  );

  test.each(["signs up", "signs in"])(
    "and %s between two tries: Stripe gets identical parameters",
    async (how) => {
      const backend = await backendForTest();
      const { email } = await olderAccount(backend);
      const { customer, simulator, pay, calls } = await atCheckout(backend);
      const mend = simulator.addFault({
        on: "confirm_intent",
        effect: "drop_request",
        times: Infinity,
      });
      const { paymentId } = (await pay()).data;
      mend();
      await (how === "signs up" ? signUp(customer) : signIn(customer, email));

      // Another language and another address for the shop, which is where the return_url comes from.
      const headers = { "accept-language": "de", "x-forwarded-proto": "https" };
      expect((await pay({}, { headers })).data).toMatchObject({ paymentId, status: "succeeded" });
      const confirms = calls("confirm_intent").filter((it) =>
        it.idempotencyKey.includes(paymentId),
      );
      expect(new Set(confirms.map((it) => JSON.stringify(it.params))).size).toBe(1);
      expect(simulator.charges()).toHaveLength(2);
    },
  );

  test("replays what their key did as a guest, also once it has been pruned", async () => {
    const { backend, simulator, customer, pay, abandon } = await checkoutForTest({
      card: cards.declined,
    });
    const declined = await pay();
    await signUp(customer);
    const replay = await pay();
    expect([replay.text, replay.headers.get("idempotent-replayed")]).toEqual([
      declined.text,
      "true",
    ]);
    expect((await abandon()).data.reason).toBe("declined");
    await backend.sql`delete from idempotency_keys`;
    expect([(await pay()).text, simulator.intents().length]).toEqual([declined.text, 1]);
  });

  test("while a request is running shares its answer, and its frozen cart stays the current one", async () => {
    const backend = await backendForTest();
    const { customer, simulator, pay, input } = await atCheckout(backend);
    const { email } = await olderAccount(backend);
    const confirm = simulator.hold({ on: "confirm_intent", at: "after" });
    const asGuest = pay();
    await confirm.reached;
    await signIn(customer, email);
    expect((await customer.query("cart.get")).data.id).toBe(input.cartId);
    const signedIn = pay();
    confirm.release();
    expect((await signedIn).text).toBe((await asGuest).text);
    expect(simulator.charges()).toHaveLength(2);
  });
});

test("an email works in any case and with stray spaces, and signing out ends the session", async () => {
  const backend = await backendForTest();
  await signUp(backend.customer(), " Buyer@Example.com ");
  const customer = await signIn(backend.customer(), "BUYER@example.COM ");
  const cookie = customer.cookie();
  expect(await whoIs(customer)).toEqual({ email: "buyer@example.com", isStaff: false });
  await customer.auth("sign-out", {});
  expect((await customer.query("account.get", undefined, { headers: { cookie } })).data).toBeNull();
});

test("a reset link works once, and ends the old password and sessions", async () => {
  const backend = await backendForTest();
  const [old, browser] = [backend.customer(), backend.customer()];
  const email = await signUp(old);
  const ask = (address) => browser.auth("request-password-reset", { email: address });
  expect((await ask(email)).text).toBe((await ask("nobody@example.com")).text);
  const [{ body }, ...others] = await backend.sql`select body from mails`;
  const reset = () =>
    browser.auth("reset-password", {
      token: body.match(/token=(\w+)/)[1],
      newPassword: "a new password",
    });
  expect([others, (await reset()).status, (await reset()).status]).toEqual([[], 200, 400]);

  const signInWith = async (it) =>
    (await browser.auth("sign-in/email", { email, password: it })).status;
  expect([
    await whoIs(old),
    await signInWith(password),
    await signInWith("a new password"),
  ]).toEqual([null, 401, 200]);
  for (let count = 0; count < 4; count++) await ask(email);
  expect((await ask(email)).status).toBe(429);
});

test("bad requests to the account endpoints are refused, and make no account", async () => {
  const backend = await backendForTest();
  const browser = backend.customer();
  const signUpWith = async (changes, options) =>
    (
      await browser.auth(
        "sign-up/email",
        { name: "", email: uniqueEmail(), password, ...changes },
        options,
      )
    ).status;
  for (const changes of [
    { password: "short" },
    { email: "nobody" },
    { name: "a\0" },
    { name: "n".repeat(255) },
  ]) {
    expect(await signUpWith(changes)).toBe(400);
  }
  expect(await signUpWith({}, { headers: { origin: "https://elsewhere.example" } })).toBe(403);
  expect((await browser.auth("reset-password?token=%00", { newPassword: password })).status).toBe(
    400,
  );
  expect((await browser.auth("sign-in/anonymous", {})).status).toBe(404);
  expect(await backend.sql`select from users`).toEqual([]);
  await signUpWith({ isStaff: true });
  expect(await backend.sql`select from users where is_staff`).toEqual([]);
});

test("the link in a receipt opens its own order with no session, and no other", async () => {
  const { backend, pay } = await checkoutForTest();
  await pay();
  const [{ body }] = await backend.sql`select body from mails`;
  const [, orderId, token] = body.match(/orders\/([\w-]+)\?token=([\w-]+)/);
  const other = (await (await atCheckout(backend)).pay()).data.orderId;
  const open = async (input) => (await backend.customer().query("orders.get", input)).status;
  expect([
    await open({ orderId, token }),
    await open({ orderId }),
    await open({ orderId: other, token }),
  ]).toEqual([200, 404, 404]);
});

test.skipIf(!hasPostgres)(
  "`npm run staff` shuts out whoever had signed up under that address",
  async () => {
    const backend = await backendForTest();
    const squatter = backend.customer();
    const login = { name: "", email: "owner@example.com", password: "the squatter's own" };
    await squatter.auth("sign-up/email", login);
    await runStaffCommand(backend.services.config, " Owner@Example.com");
    expect([await whoIs(squatter), (await squatter.auth("sign-in/email", login)).status]).toEqual([
      null,
      401,
    ]);
    expect(await whoIs(await signIn(backend.customer(), login.email))).toMatchObject({
      isStaff: true,
    });
  },
);

test.skipIf(!hasPostgres)(
  "a sign-in that is under way when its account becomes staff gains nothing",
  async () => {
    const backend = await backendForTest();
    const email = await signUp(backend.customer());
    const { internalAdapter } = await backend.services.auth.$context;
    // What a sign-in has read by the time that it is checking the old password.
    const { user } = await internalAdapter.findUserByEmail(email);
    await saveStaffLogin(backend.services.db, email, "the owner's own");
    await expect(internalAdapter.createSession(user.id)).rejects.toThrow();
  },
);

test("a request that names its account is refused under any other", async () => {
  const backend = await backendForTest();
  const customer = backend.customer();
  const email = await signUp(customer);
  const abandonAs = async (account) => {
    const headers = { [ACCOUNT_HEADER]: encodeURIComponent(account) };
    return (await customer.mutate("payments.abandon", { idempotencyKey: "key" }, { headers }))
      .status;
  };
  expect([await abandonAs("earlier@example.com"), await abandonAs(email)]).toEqual([401, 200]);
});

test("a late request with a guest's ended cookie does not sign the account out", async () => {
  const { customer } = await checkoutForTest();
  const asGuest = { headers: { cookie: customer.cookie() } };
  const email = await signUp(customer);
  await customer.query("cart.get", undefined, asGuest);
  expect(await whoIs(customer)).toMatchObject({ email });
});

test("a sign-in that cannot read its guest is refused, and the guest keeps their order", async () => {
  const { backend, customer, pay, orders } = await checkoutForTest();
  const email = await signUp(backend.customer());
  await pay();
  const { internalAdapter } = await backend.services.auth.$context;
  vi.spyOn(internalAdapter, "findSession").mockRejectedValueOnce(new Error("Connection lost"));
  expect((await customer.auth("sign-in/email", { email, password })).status).toBe(503);
  await signIn(customer, email);
  expect(await orders()).toHaveLength(1);
});

test("an account at an international domain is one account in either spelling", async () => {
  const backend = await backendForTest();
  await signUp(backend.customer(), "Kunde@Bücher.example");
  const stored = "kunde@xn--bcher-kva.example";
  for (const typed of [stored, "\u200bkunde@bu\u0308cher.example\u200e "]) {
    expect(await whoIs(await signIn(backend.customer(), typed))).toMatchObject({ email: stored });
  }
  const overRest = (path, email) =>
    fetch(`${backend.url}/api/v1/${path}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ email, password }),
    }).then((reply) => reply.status);
  await saveStaffLogin(backend.services.db, "chef@bücher.example", password);
  expect([
    await overRest("accounts", "neu@bücher.example"),
    await overRest("accounts", "kunde@bücher.example"),
    await overRest("sessions", "kunde@bücher.example"),
    await overRest("sessions", "chef@bücher.example"),
  ]).toEqual([201, 422, 201, 201]);
});

test("the account endpoints say in plain words which field is wrong", async () => {
  const browser = (await backendForTest()).customer();
  const faultsOf = async (changes) => {
    const body = { name: "", email: uniqueEmail(), password, ...changes };
    return JSON.parse((await browser.auth("sign-up/email", body)).text).fieldErrors;
  };
  expect(await faultsOf({ password: "p".repeat(300) })).toEqual({
    password: "Use at most 128 characters.",
  });
  expect(await faultsOf({ email: `${"e".repeat(300)}@example.com` })).toEqual({
    email: "Enter an email address, such as name@example.com.",
  });
  expect((await faultsOf({ email: "zoë@example.com" })).email).toMatch(/only unaccented letters/);
});

test("a reset link is known to be dead once it has expired, or any of the account's has been used", async () => {
  const backend = await backendForTest();
  const browser = backend.customer();
  const email = await signUp(browser);
  for (let count = 0; count < 3; count++) await browser.auth("request-password-reset", { email });
  const tokens = (await backend.sql`select body from mails`).map(
    (it) => it.body.match(/token=(\w+)/)[1],
  );
  const areLive = (all) =>
    Promise.all(all.map(async (it) => Boolean(await findResetLogin(backend.services.db, it))));
  await backend.sql`update verifications set expires_at = now() - interval '1 s' where identifier like ${`%${tokens[0]}`}`;
  expect(await areLive([...tokens, "", "a\0"])).toEqual([false, true, true, false, false]);
  await browser.auth("reset-password", { token: tokens[1], newPassword: password });
  expect(await areLive(tokens)).toEqual([false, false, false]);
});

test("a guest who opens the demo's console keeps their orders, and no other browser gets them", async () => {
  const { backend, customer, pay } = await checkoutForTest();
  await pay();
  backend.services.config.isDemo = true;
  judgeRequests();
  const origin = backend.url;
  async function openConsole(jar) {
    const headers = { origin, cookie: cookieHeader(jar) };
    const reply = await fetch(`${origin}/api/demo/staff`, {
      method: "POST",
      headers,
      redirect: "manual",
    });
    storeCookies(jar, reply.headers);
  }
  const as = (jar) => ({ headers: { cookie: cookieHeader(jar) } });
  const standing = async (jar) => [
    (await backend.customer().query("account.get", undefined, as(jar))).data?.isStaff,
    (await backend.customer().query("orders.list", undefined, as(jar))).data.orders.length,
  ];
  const [own, other] = [new Map([customer.cookie().split("=")]), new Map()];
  for (const jar of [own, own, other]) await openConsole(jar);
  expect(await standing(own)).toEqual([true, 1]);
  expect(await standing(other)).toEqual([true, 0]);

  storeCookies(own, (await backend.customer().auth("sign-out", {}, as(own))).headers);
  expect(await standing(own)).toEqual([undefined, 1]);
});
