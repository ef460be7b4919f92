import { redirect } from "next/navigation";
import { Link } from "@/app/_components/link";
import { Notice } from "@/app/_components/notice";
import { requireAccount } from "@/app/_lib/page-data";
import { findLogin } from "@/server/auth/logins";
import { getServices } from "@/server/services";
import { createPageCaller } from "@/server/trpc/page-caller";

/** Every console page calls this. A layout could not do it: it is skipped when only the page changes. */
export async function requireStaff(path: string) {
  const { email, isStaff } = await requireAccount(path);
  if (!isStaff) redirect("/admin/staff-only");
  const { admin, manage, shop } = await createPageCaller();
  return { email, admin, manage, shop };
}

/** The currency is read before any price. If it changes in between, a save is then refused. */
export async function requireManager(path: string) {
  const { manage, shop } = await requireStaff(path);
  return { manage, shop, currency: (await shop.get()).currency };
}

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
