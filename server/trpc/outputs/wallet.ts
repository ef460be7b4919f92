import { z } from "zod";
import { walletEntries } from "../../wallet/schema";
import { instant, method, money, needsCustomer, text } from "./fields";

export const walletOutput = z
  .object({
    balance: money,
    currency: text,
    otherBalances: z.array(z.object({ currency: text, balance: money })),
    entries: z.array(
      z.object({
        id: z.int(),
        kind: z.enum(walletEntries.kind.enumValues),
        amount: money,
        balanceAfter: money,
        currency: text,
        orderId: text,
        createdAt: instant,
      }),
    ),
    nextCursor: z.int().nullable().describe("Send it as `cursor` for the entries before these."),
    topUp: z
      .object({
        idempotencyKey: text,
        orderId: text,
        status: z.enum(["pending", "processing", "succeeded", "failed"]),
        method,
        needsCustomer,
        amount: money,
      })
      .nullable()
      .describe("One that is live, or has just been paid."),
  })
  .meta({ id: "Wallet" });
