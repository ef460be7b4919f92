import { z } from "zod";
import { PASSWORD_LENGTH } from "@/lib/protocol";
import { loginEmail } from "../auth/email";
import { signInForToken, signUpForToken } from "../auth/tokens";
import { line } from "../trpc/inputs";
import { customerProcedure, publicProcedure, router } from "../trpc/procedures";

const { min, max } = PASSWORD_LENGTH;
const PASSWORD_RULE = `The password must have ${min} to ${max} characters.`;

const login = z.object({
  email: loginEmail,
  password: z
    .string(PASSWORD_RULE)
    // In UTF-16 units, as better-auth counts. Zod counts code points.
    .refine((text) => text.length <= max, PASSWORD_RULE),
});

const tokenOutput = z
  .object({ token: z.string().describe("Send it as `Authorization: Bearer TOKEN`.") })
  .meta({ id: "Token" });

/** Served only over REST. The shop's own pages have a cookie, and better-auth's endpoints. */
export const sessions = router({
  startGuest: publicProcedure
    .meta({
      safeToRepeat: "Another guest is started, and one that is never used is pruned.",
      isCreation: true,
      openapi: {
        method: "POST",
        path: "/guests",
        summary: "Start a guest, and get their token",
        protect: false,
        errorResponses: [429],
      },
    })
    .output(tokenOutput)
    .mutation(async ({ ctx }) => ({ token: await ctx.visitor.startGuestForToken() })),

  signUp: publicProcedure
    .meta({
      safeToRepeat: "An email gets one account, and a second try is refused.",
      isCreation: true,
      openapi: {
        method: "POST",
        path: "/accounts",
        summary: "Sign up. A guest's cart, orders and keys move to the account",
        errorResponses: [422, 429],
      },
    })
    .input(
      login.extend({
        password: login.shape.password.min(min, PASSWORD_RULE),
        name: line(254).default(""),
      }),
    )
    .output(tokenOutput)
    .mutation(({ ctx, input }) => signUpForToken(ctx.services, ctx.requestHeaders, input)),

  signIn: publicProcedure
    .meta({
      safeToRepeat: "It only opens another session.",
      isCreation: true,
      openapi: {
        method: "POST",
        path: "/sessions",
        summary: "Sign in. A guest's cart, orders and keys move to the account",
        errorResponses: [429],
      },
    })
    .input(
      login.extend({
        code: line(254)
          .optional()
          .describe(
            "With two-factor sign-in on: the authenticator's code, or a recovery code. " +
              "Without it the answer is 401 `code_required`, and with a bad one 401 `wrong_code`.",
          ),
      }),
    )
    .output(tokenOutput)
    .mutation(({ ctx, input }) => signInForToken(ctx.services, ctx.requestHeaders, input)),

  signOut: customerProcedure
    .meta({
      safeToRepeat: "A session ends once.",
      openapi: { method: "DELETE", path: "/sessions/current", summary: "Sign out" },
    })
    .output(z.void())
    .mutation(({ ctx }) => ctx.visitor.signOut()),
});
