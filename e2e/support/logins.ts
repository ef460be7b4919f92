import { saveStaffLogin } from "@/server/auth/staff";
import { password, signIn, uniqueEmail } from "./accounts";
import { authenticatorCode } from "./authenticator";
import type { startBackend } from "./backend";

type Backend = Awaited<ReturnType<typeof startBackend>>;

/** A new member of staff who has turned on two-factor sign-in, which used up the present code. */
export async function staffWithTwoFactor(backend: Backend) {
  const email = uniqueEmail();
  await saveStaffLogin(backend.services.db, email, password);
  const browser = await signIn(backend.customer(), email);
  const setup = JSON.parse((await browser.auth("two-factor/enable", { password })).text);
  const key = new URL(setup.totpURI).searchParams.get("secret") ?? "";
  const code = authenticatorCode(key);
  const reply = await browser.auth("two-factor/verify-totp", { code });
  if (reply.status !== 200) throw new Error(`Confirming answered ${reply.status}: ${reply.text}`);
  return { email, browser, key, usedCode: code, recoveryCodes: setup.backupCodes as string[] };
}

/** Asks for a password reset, and resolves to the token in the mail. */
export async function resetToken(backend: Backend, email: string): Promise<string> {
  await backend.customer().auth("request-password-reset", { email });
  const [mail] = await backend.sql`
    select body from mails where recipient = ${email} order by created_at desc limit 1`;
  return String(mail?.body).replace(/^.*token=(\w+).*$/s, "$1");
}
