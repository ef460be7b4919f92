import { z } from "zod";
import { MAX_SEARCH_LENGTH } from "@/lib/protocol";
import { periodInput } from "../../books/period";
import { readStats } from "../../books/stats";
import { MAX_CART_LINES } from "../../cart/cart";
import { setTracking, shipParcel, undoParcel } from "../../orders/parcels";
import {
  acceptCharge,
  listAttention,
  resendMail,
  resolveAlarm,
} from "../../orders/staff/attention";
import { cancelAnswer, cancelOrder } from "../../orders/staff/cancel";
import { inspectOrder } from "../../orders/staff/inspect";
import { countDebits, listDebits, listHolds, listToShip } from "../../orders/staff/lists";
import { resendAnswer, resendReceipt } from "../../orders/staff/resend-receipt";
import { searchOrders } from "../../orders/staff/search";
import { holderCursor, listCreditHolders } from "../../wallet/credit-holders";
import { email, line, link } from "../inputs";
import { idempotentProcedure, router, staffProcedure } from "../procedures";
import { units } from "./refunds";

const text = z
  .string()
  .max(MAX_SEARCH_LENGTH, `Use at most ${MAX_SEARCH_LENGTH} characters.`)
  .refine((it) => !it.includes("\0"), "Text cannot hold a NUL character.");
const page = z.object({ cursor: z.uuid().nullish() });
const oneOrder = z.object({ orderId: z.uuid() });
const oneParcel = z.object({ parcelId: z.uuid() });

const tracking = z.object({
  carrier: line(100).nullable(),
  trackingUrl: link(/^https?$/, "Enter a link that starts with https://, or leave it empty."),
});

export const admin = router({
  search: staffProcedure
    .input(page.extend({ query: text.optional() }).nullish())
    .query(({ ctx, input }) => searchOrders(ctx.services.db, input?.query ?? "", input?.cursor)),

  order: staffProcedure
    .input(oneOrder)
    .query(({ ctx, input }) => inspectOrder(ctx.services, input.orderId)),

  resendReceipt: idempotentProcedure({
    role: "staff",
    input: oneOrder.extend({ email: email.optional() }),
    output: resendAnswer,
  }).mutation(({ ctx, input }) => ctx.finish((tx) => resendReceipt(ctx.services, tx, input))),

  resendMail: staffProcedure
    .meta({ safeToRepeat: "A mail that is queued or sent is left as it is." })
    .input(z.object({ mailId: z.uuid() }))
    .mutation(({ ctx, input }) => resendMail(ctx.services, input.mailId)),

  toShip: staffProcedure
    .input(page.nullish())
    .query(({ ctx, input }) => listToShip(ctx.services.db, input?.cursor)),

  debits: staffProcedure
    .input(page.nullish())
    .query(({ ctx, input }) => listDebits(ctx.services.db, input?.cursor)),

  debitCount: staffProcedure.query(({ ctx }) => countDebits(ctx.services.db)),

  markShipped: staffProcedure
    .meta({ safeToRepeat: "It ships only what is owed, and a part of that once for its parcelId." })
    .input(
      oneOrder
        .extend(oneParcel.extend(tracking.shape).partial().shape)
        .extend({
          lines: z.array(units).min(1, "Pick something to ship.").max(MAX_CART_LINES).optional(),
        })
        .refine((it) => !it.lines || it.parcelId, {
          path: ["parcelId"],
          error: "With lines, give a new UUID as parcelId, so that a resend ships nothing more.",
        }),
    )
    .mutation(({ ctx, input }) => shipParcel(ctx.services, input)),

  setTracking: staffProcedure
    .meta({ safeToRepeat: "It sets both fields, and sends no mail." })
    .input(oneParcel.extend(tracking.shape))
    .mutation(({ ctx, input }) => setTracking(ctx.services.db, input)),

  undoParcel: staffProcedure
    .meta({ safeToRepeat: "A parcel is undone once." })
    .input(oneParcel)
    .mutation(({ ctx, input }) => undoParcel(ctx.services, input.parcelId)),

  cancelOrder: idempotentProcedure({
    role: "staff",
    input: oneOrder,
    output: cancelAnswer,
  }).mutation(({ ctx, input }) => cancelOrder(ctx.services, ctx, input.orderId)),

  acceptCharge: staffProcedure
    .meta({ safeToRepeat: "A payment succeeds once." })
    .input(oneOrder)
    .mutation(({ ctx, input }) => acceptCharge(ctx.services, input.orderId)),

  creditHolders: staffProcedure
    .input(z.object({ cursor: holderCursor.nullish() }).nullish())
    .query(({ ctx, input }) => listCreditHolders(ctx.services.db, input?.cursor)),

  attention: staffProcedure.query(({ ctx }) => listAttention(ctx.services.db)),

  holds: staffProcedure.query(({ ctx }) => listHolds(ctx.services.db)),

  resolveAlarm: staffProcedure
    .meta({ safeToRepeat: "An alarm keeps the time at which it was first marked." })
    .input(z.object({ kind: text, subject: text }))
    .mutation(({ ctx, input }) => resolveAlarm(ctx.services.db, input)),

  stats: staffProcedure
    .input(periodInput.nullish())
    .query(({ ctx, input }) => readStats(ctx.services.db, input ?? undefined)),
});
