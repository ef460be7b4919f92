import { randomUUID } from "node:crypto";
import Stripe from "stripe";
import type { Shop } from "@/e2e/support/shop";
import { intentParams } from "@/server/stripe/intent";
import { timed } from "./measure";
import { assertChargedOnce } from "./purchase";

const AMOUNT = 1900;

/** The SDK, pointed at a simulator. */
export function stripeAt({ url, secretKey }: { url: string; secretKey: string }): Stripe {
  const { hostname: host, port } = new URL(url);
  return new Stripe(secretKey, { protocol: "http", host, port, telemetry: false });
}

function paramsOf(shop: Shop, paymentId: string, confirmationToken: string) {
  return intentParams({
    ...{ paymentId, confirmationToken, orderId: randomUUID(), installationId: randomUUID() },
    description: "1 × Field Guide to Color",
    email: "buyer@example.com",
    record: {},
    amount: AMOUNT,
    currency: "usd",
    methods: ["card"],
    returnUrl: `${shop.url}/checkout`,
  });
}

/** The two calls that the app makes, with the same parameters, straight from the SDK. */
export async function timeDirectCalls(shop: Shop, stripe: Stripe): Promise<number> {
  const paymentId = randomUUID();
  const { create, confirm } = paramsOf(shop, paymentId, shop.simulator.createToken());
  const { paymentIntents } = stripe.v1;
  const { ms } = await timed(async () => {
    const intent = await paymentIntents.create(create, { idempotencyKey: paymentId });
    await paymentIntents.confirm(intent.id, confirm, { idempotencyKey: `${paymentId}_confirm` });
  });
  assertChargedOnce(shop, paymentId, AMOUNT);
  return ms;
}

/** The least that Stripe needs after a click: tokenize, then create and confirm in one call. */
export async function timeStripesRecipe(shop: Shop, { v1 }: Stripe): Promise<number> {
  const paymentId = randomUUID();
  const { ms } = await timed(async () => {
    const token = await v1.testHelpers.confirmationTokens.create({
      payment_method: "pm_card_visa",
    });
    const { create, confirm } = paramsOf(shop, paymentId, token.id);
    await v1.paymentIntents.create({
      ...create,
      confirmation_token: token.id,
      return_url: confirm.return_url,
      confirm: true,
    });
  });
  assertChargedOnce(shop, paymentId, AMOUNT);
  return ms;
}
