import { sessionTokenOf } from "./bearer";
import { requireRole, signInRequired } from "./customers";
import { endSessions, findLogin, requireLoginUnchanged } from "./logins";
import type { AuthDependencies } from "./sign-in";
import { checkCode } from "./two-factor";

/** Whether two-factor sign-in is on after each step. `enable` only makes a key to confirm. */
const IS_ON_AFTER = {
  "two-factor/enable": false,
  "two-factor/verify-totp": true,
  "two-factor/generate-backup-codes": true,
  "two-factor/disable": false,
};

type Step = keyof typeof IS_ON_AFTER;

export const isSetupStep = (path: string): path is Step => Object.hasOwn(IS_ON_AFTER, path);

/**
 * Only for staff. Anyone can sign up under any address, and a code of theirs would keep its owner
 * out even after a password reset.
 */
export async function takeSetupStep(
  deps: AuthDependencies,
  headers: Headers,
  { step, code }: { step: Step; code: string },
  send: () => Promise<Response>,
): Promise<Response> {
  const { email } = requireRole(await deps.visitorOf(headers).findCustomer(), "staff");
  const login = await findLogin(deps.db, email ?? "");
  if (!login) throw signInRequired();

  const isConfirming = step === "two-factor/verify-totp";
  const response = await (isConfirming ? checkCode(deps, login.userId, code, send) : send());
  if (!response.ok) return response;

  // Turning it on or off replaces the caller's session.
  const token = sessionTokenOf(response);
  await requireLoginUnchanged(deps.db, { ...login, hasTwoFactor: IS_ON_AFTER[step] }, token);
  // Ends the other sessions, which were opened with the password alone.
  if (isConfirming && !login.hasTwoFactor) await endSessions(deps.db, login.userId, token);
  return response;
}
