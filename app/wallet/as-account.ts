import { api } from "@/app/_lib/api";

/**
 * Makes a call only while this browser is signed in as `email`. Keys belong to an account, so under
 * another one a resend would be a new top-up, and an abandon would call a charged one failed.
 */
export async function asAccount<Result>(
  email: string,
  signal: AbortSignal,
  call: () => Promise<Result>,
): Promise<Result> {
  const isSignedIn = async () =>
    (await api.account.get.query(undefined, { signal }))?.email === email;
  if (!(await isSignedIn())) {
    // In the shape of the server's own 401, for which the retry policy has a rule.
    throw Object.assign(new Error(`You are no longer signed in as ${email}. Reload this page.`), {
      data: { code: "UNAUTHORIZED", httpStatus: 401 },
    });
  }
  return call().finally(async () => {
    // Not a 401: the request did leave, so its outcome is unknown.
    if (!(await isSignedIn())) throw new Error("The account changed during the request");
  });
}
