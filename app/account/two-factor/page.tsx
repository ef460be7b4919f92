import type { Metadata } from "next";
import { Link } from "@/app/_components/link";
import { requireStaff } from "@/app/admin/_lib/staff";
import { findLogin } from "@/server/auth/logins";
import { getServices } from "@/server/services";
import { TwoFactorSettings } from "./two-factor-settings";

export const metadata: Metadata = { title: "Two-factor sign-in" };

export default async function TwoFactorPage() {
  const { email } = await requireStaff("/account/two-factor");
  const login = await findLogin((await getServices()).db, email);
  return (
    <div className="mx-auto grid max-w-sm grid-cols-1 gap-6">
      <div>
        <h1 className="title">Two-factor sign-in</h1>
        <p className="mt-2 text-muted">
          Signing in also takes a code from an app on your phone, so a stolen password cannot refund
          orders.
        </p>
      </div>
      <TwoFactorSettings startsOn={login?.hasTwoFactor === true} />
      <Link href="/admin" className="link justify-self-center text-sm">
        Go to the console
      </Link>
    </div>
  );
}
