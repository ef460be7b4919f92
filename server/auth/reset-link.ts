import type { Auth } from "./better-auth";

/** Whether a password reset's token can still be used. Asking does not use it up. */
export async function isResetTokenLive(auth: Auth, token: string): Promise<boolean> {
  if (!/^[\w-]{1,254}$/.test(token)) return false;
  const redirect = await auth.api.requestPasswordResetCallback({
    params: { token },
    query: { callbackURL: "/" },
    asResponse: true,
  });
  return new URL(redirect.headers.get("location") ?? "").searchParams.has("token");
}
