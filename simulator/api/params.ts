import { z } from "zod";
import { METHOD_TYPES } from "./method-types";
import { NOT_AN_INTEGER } from "./parse-params";

const text = z.string().min(1).max(5000);
const integer = z.string().regex(/^\d+$/, NOT_AN_INTEGER).transform(Number);
const boolean = z.enum(["true", "false"]).transform((value) => value === "true");
const futureUsage = z.enum(["on_session", "off_session"]);

const metadata = z
  .preprocess(
    // The form parser reads `metadata[0]` as an array; an empty string means no metadata.
    (value) => (Array.isArray(value) || value === "" ? { ...Object(value) } : value),
    z.record(z.string().max(40), z.string().max(500, "values can have up to 500 characters"), {
      error: "must be pairs of text, with keys of up to 40 characters",
    }),
  )
  .refine((pairs) => Object.keys(pairs).length <= 50, "can have up to 50 keys")
  .transform((pairs) => Object.fromEntries(Object.entries(pairs).filter(([, v]) => v !== "")));

const addressLine = z.string().nullable().default(null);
const address = z.strictObject({
  line1: addressLine,
  line2: addressLine,
  city: addressLine,
  state: addressLine,
  postal_code: addressLine,
  country: addressLine,
});
const shipping = z.strictObject({ name: text, address, phone: addressLine });

const methodType = z.enum(METHOD_TYPES, `the simulator models only ${METHOD_TYPES.join(", ")}`);
const verificationMethod = z.enum(["automatic", "instant", "microdeposits"]);
const mandateData = z.strictObject({
  customer_acceptance: z.strictObject({
    type: z.enum(["online", "offline"]),
    online: z.strictObject({ ip_address: text, user_agent: text }).optional(),
  }),
});

const confirmFields = {
  allowed_payment_method_types: z.array(methodType),
  excluded_payment_method_types: z.array(text),
  capture_method: z.enum(["automatic", "automatic_async"], "only automatic capture is modelled"),
  confirmation_token: text,
  mandate_data: mandateData,
  payment_method: text,
  payment_method_options: z.strictObject({
    us_bank_account: z.strictObject({ verification_method: verificationMethod }),
  }),
  receipt_email: z.email(),
  return_url: z.url(),
  setup_future_usage: futureUsage,
  shipping,
  use_stripe_sdk: boolean,
};

const CONFLICTS = [
  ["allowed_payment_method_types", "automatic_payment_methods"],
  ["allowed_payment_method_types", "excluded_payment_method_types"],
  ["allowed_payment_method_types", "payment_method_configuration"],
  ["charge", "payment_intent"],
  ["confirmation_method", "automatic_payment_methods"],
  ["confirmation_token", "payment_method"],
  ["payment_method", "payment_method_data"],
  ["starting_after", "ending_before"],
  ["type", "types"],
] as const;

function refuseConflicts(params: object, context: z.RefinementCtx): void {
  for (const [one, other] of CONFLICTS) {
    if (one in params && other in params) {
      context.addIssue({ code: "custom", path: [one], message: `cannot be sent with ${other}` });
    }
  }
}

export const confirmParams = z.strictObject(confirmFields).partial().superRefine(refuseConflicts);

export const createParams = z
  .strictObject({
    ...confirmFields,
    automatic_payment_methods: z.strictObject({
      enabled: boolean,
      allow_redirects: z.enum(["always", "never"]).default("always"),
    }),
    confirm: boolean,
    confirmation_method: z.literal("automatic", "only automatic confirmation is modelled"),
    customer: text,
    description: text.max(1000),
    metadata,
    payment_method_configuration: text,
    statement_descriptor_suffix: text.max(22),
    transfer_group: text,
  })
  .partial()
  .extend({ amount: integer, currency: text.toLowerCase() })
  .superRefine(refuseConflicts)
  .superRefine((params, context) => {
    for (const name of ["confirmation_token", "mandate_data", "return_url"] as const) {
      if (name in params && !params.confirm) {
        context.addIssue({ code: "custom", path: [name], message: "needs confirm to be true" });
      }
    }
  });

export const cancelParams = z.strictObject({
  cancellation_reason: z
    .enum(["abandoned", "duplicate", "fraudulent", "requested_by_customer"])
    .optional(),
});

const paymentFields = { charge: text, payment_intent: text };

export const refundParams = z
  .strictObject({
    ...paymentFields,
    amount: integer.pipe(z.number().min(1, "must be at least 1")),
    metadata,
    reason: z.enum(["duplicate", "fraudulent", "requested_by_customer"]),
  })
  .partial()
  .superRefine(refuseConflicts)
  .superRefine((params, context) => {
    if (params.charge || params.payment_intent) return;
    // An issue with no input is worded as a missing parameter.
    context.addIssue({ code: "custom", path: ["payment_intent"], input: undefined });
  });

export const noParams = z.strictObject({});

const range = z.strictObject({ gt: integer, gte: integer, lt: integer, lte: integer }).partial();
const listFields = {
  created: z.union([integer, range], "must be a timestamp or a range of timestamps"),
  limit: integer.pipe(z.number().min(1).max(100)),
  starting_after: text,
  ending_before: text,
};

export const listParams = z.strictObject(listFields).partial().superRefine(refuseConflicts);

export const paymentListParams = z
  .strictObject({ ...listFields, ...paymentFields })
  .partial()
  .superRefine(refuseConflicts);

export const eventListParams = z
  .strictObject({ ...listFields, type: text, types: z.array(text).max(20) })
  .partial()
  .superRefine(refuseConflicts);

export const customerParams = z
  .strictObject({ email: z.email().max(512), metadata, name: text.max(256) })
  .partial();

export const methodListParams = z
  .strictObject({ ...listFields, type: methodType })
  .omit({ created: true })
  .partial()
  .superRefine(refuseConflicts);

const tokenOptions = z
  .strictObject({ return_url: z.url(), setup_future_usage: futureUsage, shipping })
  .partial();

// Any text passes here: a mistyped number is the customer's error, not a malformed request.
const typedIn = z.string().default("");
const unlessBlank = <T>(schema: z.ZodType<T>) =>
  z.preprocess((value) => (value === "" ? undefined : value), schema.optional());

const methodData = z
  .strictObject({
    allow_redisplay: z.enum(["always", "limited", "unspecified"]),
    billing_details: z
      .strictObject({ address, email: unlessBlank(z.email()), name: unlessBlank(text) })
      .partial(),
    card: z.strictObject({ number: typedIn, exp_month: typedIn, exp_year: typedIn, cvc: typedIn }),
    sepa_debit: z.strictObject({ iban: typedIn }),
    us_bank_account: z.strictObject({
      account_holder_type: z.literal("individual", "only individuals are modelled").optional(),
      account_number: typedIn,
      routing_number: typedIn,
    }),
  })
  .partial()
  .extend({ type: methodType })
  .superRefine((data, context) => {
    for (const type of METHOD_TYPES) {
      if (type === data.type || !(type in data)) continue;
      context.addIssue({
        code: "custom",
        path: [type],
        message: `cannot be sent for ${data.type}`,
      });
    }
  });

export const browserTokenParams = tokenOptions.extend({ payment_method_data: methodData });

export const testTokenParams = browserTokenParams
  .extend({ payment_method: text })
  .partial()
  .superRefine(refuseConflicts)
  .superRefine((params, context) => {
    if (params.payment_method || params.payment_method_data) return;
    context.addIssue({ code: "custom", path: ["payment_method"], input: undefined });
  });

export const challengeParams = z.strictObject({ client_secret: text });
export const challengeResultParams = challengeParams.extend({ result: z.enum(["pass", "fail"]) });

export type CreateParams = z.output<typeof createParams>;
export type ConfirmParams = z.output<typeof confirmParams>;
export type CancelParams = z.output<typeof cancelParams>;
export type ListParams = z.output<typeof listParams>;
export type RefundParams = z.output<typeof refundParams>;
export type PaymentReference = Pick<RefundParams, keyof typeof paymentFields>;
export type PaymentListParams = z.output<typeof paymentListParams>;
export type EventListParams = z.output<typeof eventListParams>;
export type TokenOptions = z.output<typeof tokenOptions>;
export type MethodData = z.output<typeof methodData>;
export type CustomerParams = z.output<typeof customerParams>;
export type MethodListParams = z.output<typeof methodListParams>;
