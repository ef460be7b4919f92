import { Link } from "@/app/_components/link";
import { Notice } from "@/app/_components/notice";
import { findLogin } from "@/server/auth/logins";
import { getServices } from "@/server/services";

/** On every page of a live shop's console, until this member of staff has turned it on. */
export async function TwoFactorReminder({ email }: { email: string }) {
  const { config, db } = await getServices();
  if (config.mode !== "live" || (await findLogin(db, email))?.hasTwoFactor) return null;
  return (
    <div className="mb-8 print:hidden">
      <Notice tone="problem" title="Anyone with your password can refund every order">
        <Link href="/account/two-factor" className="link">
          Turn on two-factor sign-in
        </Link>
      </Notice>
    </div>
  );
}
