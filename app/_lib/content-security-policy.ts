import type { CardFormConfig } from "@/server/runtime/config";

const STRIPE_JS = "https://js.stripe.com https://*.js.stripe.com";
/** The Payment Element offers Link in its card form, if the Stripe account has that on. */
const LINK = "https://link.com https://*.link.com";

export function contentSecurityPolicy(nonce: string, cardForm: CardFormConfig | undefined): string {
  const isDev = process.env.NODE_ENV === "development";
  // The simulator that `next dev` starts is reached by a path on this origin.
  const simulator =
    cardForm?.kind === "test" && URL.canParse(cardForm.apiUrl) && new URL(cardForm.apiUrl).origin;
  const directives = [
    ["default-src 'self'"],
    // In development, React rebuilds the server's stack traces with `eval`.
    [`script-src 'self' 'nonce-${nonce}'`, STRIPE_JS, isDev && "'unsafe-eval'"],
    // A nonce cannot admit a `style` attribute.
    ["style-src 'self' 'unsafe-inline'"],
    ["img-src 'self' data: blob: https://*.link.com"],
    ["connect-src 'self' https://api.stripe.com", LINK, simulator, isDev && "ws:"],
    // The second is for 3-D Secure.
    ["frame-src", STRIPE_JS, "https://hooks.stripe.com", LINK],
    ["object-src 'none'"],
    ["base-uri 'none'"],
    ["form-action 'self'"],
    ["frame-ancestors 'none'"],
  ];
  return directives.map((parts) => parts.filter(Boolean).join(" ")).join("; ");
}
