import { z } from "zod";
import { walletEntries } from "../../shop/schema";
import { instant, money, text } from "./fields";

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
        currency: text,
        orderId: text,
        createdAt: instant,
      }),
    ),
    topUp: z
      .object({
        idempotencyKey: text,
        orderId: text,
        status: z.enum(["pending", "succeeded", "failed"]),
        amount: money,
      })
      .nullable()
      .describe("One that is live, or has just been paid."),
  })
  .meta({ id: "Wallet" });
