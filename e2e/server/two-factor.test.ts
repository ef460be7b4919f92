import { renderToStaticMarkup } from "react-dom/server";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { TwoFactorReminder } from "@/app/admin/_lib/staff";
import { removeStaffRights, saveStaffLogin } from "@/server/auth/staff";
import { createReconciler } from "@/server/jobs/reconciler";
import { getServices } from "@/server/services";
import { password, signIn, signUp, uniqueEmail } from "../support/accounts";
import { appSecret } from "../support/app-server";
import { authenticatorCode } from "../support/authenticator";
import { startBackend } from "../support/backend";
import { hasPostgres } from "../support/database";
import { atCheckout, backendForTest } from "../support/fixtures";
import { staffWithTwoFactor } from "../support/logins";
import { createRestClient } from "../support/rest-client";
import { readContract } from "../support/rest-contract";

vi.mock("@/server/services", async (original) => ({ ...(await original()), getServices: vi.fn() }));

let backend;
let contract;

beforeAll(async () => {
  backend = await startBackend();
  contract = await readContract(backend.url);
});
afterAll(() => backend.close());

const whoIs = async (customer) => (await customer.query("account.get")).data;

/** Asks for a token, and resolves to "token" or to the reason for the refusal. */
async function tryCode(email, code?, app = contract.client()) {
  const { body } = await app.send("POST /sessions", { body: { email, password, code } });
  return body.token ? "token" : body.reason;
}

test("a key counts only once a code has confirmed it, which ends the other sessions", async () => {
  const email = uniqueEmail();
  await saveStaffLogin(backend.services.db, email, password);
  const browser = await signIn(backend.customer(), email);
  expect((await browser.auth("two-factor/enable", { password: "a guess" })).status).toBe(400);
  const { totpURI } = JSON.parse((await browser.auth("two-factor/enable", { password })).text);
  const key = new URL(totpURI).searchParams.get("secret");
  const confirm = (steps) =>
    browser.auth("two-factor/verify-totp", { code: authenticatorCode(key, steps) });
  expect((await confirm(5)).status).toBe(401);

  const earlier = contract.client();
  expect(await tryCode(email, undefined, earlier)).toBe("token");
  expect((await confirm(0)).status).toBe(200);
  expect([await whoIs(browser), (await earlier.send("GET /account")).status]).toEqual([
    { email, isStaff: true },
    401,
  ]);
  expect(await tryCode(email)).toBe("code_required");
});

test("a browser gets nothing for the password alone, and its guest comes along with the code", async () => {
  const { email, key } = await staffWithTwoFactor(backend);
  const { customer, pay, orders } = await atCheckout(backend);
  await pay();
  const asked = await customer.auth("sign-in/email", { email, password });
  expect([asked.status, JSON.parse(asked.text).reason, asked.headers.getSetCookie()]).toEqual([
    401,
    "code_required",
    [],
  ]);
  const code = authenticatorCode(key, 1).replace(/.../, " $&\u00a0");
  await customer.auth("sign-in/email", { email, password, code });
  expect([await whoIs(customer), (await orders()).length]).toEqual([{ email, isStaff: true }, 1]);
});

test("each code gives one token, even if it is sent several times at once", async () => {
  const { email, key, usedCode, recoveryCodes } = await staffWithTwoFactor(backend);
  expect(await tryCode(email, usedCode)).toBe("wrong_code");
  const asCopied = recoveryCodes[0].toUpperCase().replace(/.{4}/g, "$& ");
  for (const code of [authenticatorCode(key, 1), asCopied]) {
    const answers = await Promise.all([1, 2, 3].map(() => tryCode(email, code)));
    expect(answers.sort()).toEqual(["token", "wrong_code", "wrong_code"]);
  }
  const document = await (await fetch(`${backend.url}/api/v1/openapi.json`)).json();
  const { schema } = document.paths["/sessions"].post.requestBody.content["application/json"];
  expect(schema.properties.code.description).toContain("code_required");
});

test("an account gets 10 wrong codes an hour, also at once, and only its password can spend them", async () => {
  const { email, key, recoveryCodes } = await staffWithTwoFactor(backend);
  const body = { email, password: "a guess", code: "000000" };
  expect((await contract.client().send("POST /sessions", { body })).body.reason).toBe(
    "wrong_credentials",
  );
  expect(await tryCode(email, recoveryCodes[0])).toBe("token");
  const answers = [];
  for (const steps of [10, 20, 30]) {
    const codes = [0, 1, 2].map((it) => authenticatorCode(key, steps + it));
    answers.push(...(await Promise.all([...codes, "abcd"].map((it) => tryCode(email, it)))));
  }
  expect(answers.filter((it) => it === "wrong_code")).toHaveLength(10);
  expect(await tryCode(email, authenticatorCode(key, 1))).toBe("rate_limited");
});

test("new recovery codes end the old ones, and turning it off needs the password", async () => {
  const { email, browser, recoveryCodes } = await staffWithTwoFactor(backend);
  const renewed = await browser.auth("two-factor/generate-backup-codes", { password });
  expect([
    await tryCode(email, recoveryCodes[0]),
    await tryCode(email, JSON.parse(renewed.text).backupCodes[0]),
    (await browser.auth("two-factor/disable", { password: "a guess" })).status,
    (await browser.auth("two-factor/disable", { password })).status,
    await tryCode(email),
    await whoIs(browser),
  ]).toEqual(["wrong_code", "token", 400, 200, "token", { email, isStaff: true }]);
});

test("only staff can turn it on, and the plugin's other endpoints are not served", async () => {
  const customer = backend.customer();
  const statusOf = async (path) => (await customer.auth(`two-factor/${path}`, { password })).status;
  expect(await statusOf("enable")).toBe(401);
  await signUp(customer);
  const paths = ["enable", "verify-backup-code", "get-totp-uri", "send-otp"];
  expect(await Promise.all(paths.map(statusOf))).toEqual([403, 404, 404, 404]);
});

test.each([
  ["a new password", (db, email) => saveStaffLogin(db, email, password)],
  ["--remove", removeStaffRights],
])("the staff command with %s turns it off", async (_, command) => {
  const { email } = await staffWithTwoFactor(backend);
  await command(backend.services.db, email);
  expect(await tryCode(email)).toBe("token");
});

test.skipIf(!hasPostgres)("keys and recovery codes survive a rotation of APP_SECRET", async () => {
  const own = await backendForTest();
  const [present, away] = [await staffWithTwoFactor(own), await staffWithTwoFactor(own)];
  const APP_SECRET = "a-new-secret-with-enough-characters";
  const rotating = await own.addInstance({ APP_SECRET, APP_SECRET_FALLBACKS: appSecret });
  const rotated = await own.addInstance({ APP_SECRET });
  const tryAt = ({ url }, { email }, code) => tryCode(email, code, createRestClient(url));

  expect(await tryAt(rotating, present, authenticatorCode(present.key, 1))).toBe("token");
  expect(await tryAt(rotated, away, away.recoveryCodes[0])).not.toBe("token");
  expect(own.logs()).toContain("A two-factor key needs a secret that APP_SECRET_FALLBACKS lacks");
  await createReconciler(rotating.services).pass();
  expect(await tryAt(rotated, away, authenticatorCode(away.key, 1))).toBe("token");
  expect(await tryAt(rotated, away, away.recoveryCodes[0])).toBe("token");
});

test("the console urges it in live mode, until it is on", async () => {
  const without = uniqueEmail();
  await saveStaffLogin(backend.services.db, without, password);
  const { email: guarded } = await staffWithTwoFactor(backend);
  async function reminderIn(mode, email) {
    vi.mocked(getServices).mockResolvedValue({ db: backend.services.db, config: { mode } });
    return renderToStaticMarkup(await TwoFactorReminder({ email }));
  }
  expect(await reminderIn("live", without)).toContain('href="/account/two-factor"');
  expect([await reminderIn("live", guarded), await reminderIn("test", without)]).toEqual(["", ""]);
});
