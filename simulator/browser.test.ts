import qs from "qs";
import { expect, test } from "vitest";
import { failureOf, ORDER, RETURN_URL, setUp } from "./test-setup";

const CARD = { number: "4242 4242 4242 4242", exp_month: "12", exp_year: "99", cvc: "987" };

async function post(simulator, path, params, key = simulator.publishableKey) {
  const response = await fetch(simulator.url + path, {
    method: "POST",
    headers: { Authorization: `Bearer ${key}` },
    body: new URLSearchParams(qs.stringify(params)),
  });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

function tokenize(simulator, changes = {}, key = simulator.publishableKey) {
  const payment_method_data = { type: "card", card: { ...CARD, ...changes } };
  return post(simulator, "/v1/confirmation_tokens", { payment_method_data }, key);
}

test("a typed card becomes a token that pays, and is not logged", async () => {
  const { simulator, intents } = await setUp();
  const { body: token, headers } = await tokenize(simulator);
  expect(headers.get("access-control-allow-origin")).toBe("*");
  expect(token.payment_method_preview.card).toMatchObject({ last4: "4242", exp_year: 2099 });

  const params = { ...ORDER, confirm: true, confirmation_token: token.id, return_url: RETURN_URL };
  expect((await intents.create(params)).status).toBe("succeeded");
  expect(simulator.requests()[0].params.payment_method_data.card).toMatchObject({
    number: "[redacted]",
    cvc: "[redacted]",
  });
});

test.each([
  [{ number: "4242424242424241" }, "number", "incorrect_number"],
  [{ number: "" }, "number", "incorrect_number"],
  [{ number: "4111111111111111" }, "number", "card_declined"],
  [{ exp_month: "13" }, "exp_month", "invalid_expiry_month"],
  [{ exp_year: "2020" }, "exp_year", "invalid_expiry_year"],
  [{ cvc: "1" }, "cvc", "invalid_cvc"],
])("%o is a card error", async (changes, param, code) => {
  const { simulator } = await setUp();
  expect(await tokenize(simulator, changes)).toMatchObject({
    status: 402,
    body: { error: { type: "card_error", param, code } },
  });
});

const billing_details = { name: "Ada", email: "ada@example.com", address: { country: "NL" } };
const SEPA = { type: "sepa_debit", sepa_debit: { iban: "at61 1904 3002 3457 3201" } };
const ach = (changes = {}) => ({
  type: "us_bank_account",
  us_bank_account: { routing_number: "110000000", account_number: "000123456789", ...changes },
});
const tokenizeMethod = (simulator, data) =>
  post(simulator, "/v1/confirmation_tokens", {
    payment_method_data: { billing_details, ...data },
    setup_future_usage: "off_session",
  });

test("each type becomes a token that names it, and a debit's has a mandate", async () => {
  const { simulator } = await setUp();
  const plain = ["link", "ideal", "bancontact", "klarna", "paypal"].map((type) => ({ type }));
  for (const data of [...plain, SEPA, ach()]) {
    const { body } = await tokenizeMethod(simulator, data);
    expect(body).toMatchObject({
      setup_future_usage: "off_session",
      payment_method_preview: { type: data.type, [data.type]: {}, billing_details },
    });
    expect(body.mandate_data === null).toBe(plain.includes(data));
  }
  expect(JSON.stringify(simulator.requests())).not.toMatch(/3457 3201|000123456789/);
});

test("a missing or mistyped detail is named", async () => {
  const { simulator } = await setUp();
  for (const [data, param] of [
    [{ type: "ideal", billing_details: { name: " " } }, "[billing_details][name]"],
    [{ type: "klarna", billing_details: undefined }, "[billing_details][address][country]"],
    [{ ...SEPA, billing_details: { name: "Ada", email: "" } }, "[billing_details][email]"],
    [{ ...SEPA, sepa_debit: { iban: "000123456789" } }, "[sepa_debit][iban]"],
    [{ ...SEPA, type: "paypal" }, "[sepa_debit]"],
    [ach({ routing_number: "1" }), "[us_bank_account][routing_number]"],
    [ach({ account_number: "" }), "[us_bank_account][account_number]"],
    [{ type: "boleto" }, "[type]"],
  ]) {
    expect(await tokenizeMethod(simulator, data)).toMatchObject({
      status: 400,
      body: { error: { param: `payment_method_data${param}` } },
    });
  }
});

test("a preflight allows the Authorization header", async () => {
  const { simulator } = await setUp();
  const response = await fetch(`${simulator.url}/v1/3ds/complete`, { method: "OPTIONS" });
  expect(response.status).toBe(204);
  expect(response.headers.get("access-control-allow-headers")).toContain("Authorization");
});

test("browser calls take only the publishable key, and escape faults on *", async () => {
  const { simulator } = await setUp();
  simulator.addFault({ on: "*", effect: "unavailable", times: Infinity });
  expect((await tokenize(simulator, {}, simulator.secretKey)).status).toBe(401);
  expect((await tokenize(simulator)).status).toBe(200);
});

test.each([
  ["pm_card_threeDSecure2Required", "pass", undefined],
  ["pm_card_threeDSecure2Required", "fail", "payment_intent_authentication_failure"],
  ["pm_card_threeDSecureRequiredChargeDeclined", "pass", "card_declined"],
])("%s with a challenge that the customer lets %s", async (card, result, errorCode) => {
  const { simulator, pay } = await setUp();
  const { client_secret } = await pay(card);
  const shown = await post(simulator, "/v1/3ds/retrieve", { client_secret });
  expect(shown.body.status).toBe("requires_action");

  const { body } = await post(simulator, "/v1/3ds/complete", { client_secret, result });
  expect(body.status).toBe(errorCode ? "requires_payment_method" : "succeeded");
  expect(body.last_payment_error?.code).toBe(errorCode);
  expect(simulator.charges()).toHaveLength(errorCode ? 0 : 1);
});

test("a challenge needs the right secret, and an intent that is still waiting", async () => {
  const { simulator, intents, pay } = await setUp();
  const { id, client_secret } = await pay("pm_card_threeDSecure2Required");
  const complete = (secret) =>
    post(simulator, "/v1/3ds/complete", { client_secret: secret, result: "pass" });

  expect((await complete(`${id}_secret_wrong`)).status).toBe(400);
  await intents.cancel(id);
  expect((await complete(client_secret)).body.error.code).toBe("payment_intent_unexpected_state");
  expect(simulator.charges()).toEqual([]);
});

test("a card number sent in the wrong place is not logged either", async () => {
  const { simulator, pay } = await setUp();
  await failureOf(pay("4242424242424242"));
  expect(simulator.requests()[0].params.payment_method).toBe("[redacted]");
});
