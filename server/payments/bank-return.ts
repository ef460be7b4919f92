import { createHmac, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import type { Config } from "../runtime/config";
import { describeFailure } from "./outcome";
import type { Payment } from "./schema";

// A bank may send the customer back in another browser, with no cookie. So `return_url` carries a
// signed token, which opens how that one payment stands and nothing of its order.

export const RETURN_PATH = "/api/payments/return/";

type Secrets = Pick<Config, "appSecret" | "fallbackSecrets">;

const tokenOf = (secret: string, paymentId: string) =>
  `${paymentId}_${createHmac("sha256", secret).update(`return ${paymentId}`).digest("hex").slice(0, 32)}`;

export const returnUrlOf = ({ appSecret }: Secrets, origin: string, paymentId: string) =>
  origin + RETURN_PATH + tokenOf(appSecret, paymentId);

/** The id of the token's payment. Undefined if this shop did not sign it. */
export function readReturnToken({ appSecret, fallbackSecrets }: Secrets, token: string) {
  const [paymentId = ""] = token.split("_");
  const given = Buffer.from(token);
  const isSigned = [appSecret, ...fallbackSecrets].some((secret) => {
    const expected = Buffer.from(tokenOf(secret, paymentId));
    return expected.length === given.length && timingSafeEqual(expected, given);
  });
  return isSigned ? paymentId : undefined;
}

export const returnOutcome = z.object({
  paymentId: z.string(),
  /** `pending` covers all that is not known yet, including a payment whose row was lost. */
  status: z.enum(["pending", "processing", "succeeded", "failed"]),
  method: z.string().nullable(),
  /** Null unless the caller is its customer. */
  orderId: z.string().nullable(),
  reason: z.string().optional(),
  message: z.string().optional(),
});

export function presentReturn(
  paymentId: string,
  payment: Payment | undefined,
  callerIds: string[],
): z.infer<typeof returnOutcome> {
  return {
    paymentId,
    status: payment?.status ?? "pending",
    method: payment?.method ?? null,
    orderId: payment && callerIds.includes(payment.customerId) ? payment.orderId : null,
    ...(payment?.status === "failed" && describeFailure(payment)),
  };
}

/** Asks Stripe, and sends the browser on to an address without the client secret that Stripe added. */
export async function serveReturn(
  {
    payments,
  }: { payments: { followReturn(token: string, callerIds: string[]): Promise<unknown> } },
  request: Request,
): Promise<Response> {
  const token = new URL(request.url).pathname.slice(RETURN_PATH.length);
  // The page asks again, and shows what is wrong if that fails too.
  await payments.followReturn(token, []).catch(() => {});
  return new Response(null, {
    status: 303,
    headers: {
      Location: `/payments/${token}`,
      "Cache-Control": "no-store",
      "Referrer-Policy": "no-referrer",
    },
  });
}
