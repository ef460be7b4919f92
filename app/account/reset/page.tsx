import type { Metadata } from "next";
import { Link } from "@/app/_components/link";
import { AccountForm } from "../account-form";

export const metadata: Metadata = { title: "Choose a new password" };

export default async function ResetPasswordPage(props: {
  searchParams: Promise<{ token?: string | string[] }>;
}) {
  const { token = "" } = await props.searchParams;
  const signIn = (
    <Link href="/account/sign-in" className="link">
      Sign in with it
    </Link>
  );
  return (
    <AccountForm
      title="Choose a new password"
      detail="This signs you out on every device."
      endpoint="reset-password"
      values={{ token: String(token) }}
      password={{ label: "New password", name: "newPassword", isNew: true }}
      submitLabel="Save password"
      onSuccess={{ title: "Your password has changed", detail: signIn }}
    >
      <Link href="/account/forgot" className="link">
        Ask for a new link
      </Link>
    </AccountForm>
  );
}
