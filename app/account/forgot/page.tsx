import type { Metadata } from "next";
import { Link } from "@/app/_components/link";
import { accountPath, type NextProps, readNext } from "@/app/_lib/next-path";
import { AccountForm } from "../account-form";

export const metadata: Metadata = { title: "Reset your password" };

export default async function ForgotPasswordPage(props: NextProps) {
  const next = await readNext(props);
  return (
    <AccountForm
      title="Reset your password"
      detail="We'll email you a link to choose a new one."
      action="requestReset"
      asksEmail
      submitLabel="Send the link"
      onSuccess={{
        title: "Check your email",
        detail: "If that address has an account, a link is on its way. It works for an hour.",
      }}
    >
      <Link href={accountPath("sign-in", next)} className="link">
        Back to sign in
      </Link>
    </AccountForm>
  );
}
