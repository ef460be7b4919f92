import type { Metadata } from "next";
import { Link } from "@/app/_components/link";
import { accountPath, type NextProps, readNext } from "@/app/_lib/next-path";
import { PASSWORD_LENGTH } from "@/lib/protocol";
import { AccountForm } from "../account-form";

export const metadata: Metadata = { title: "Create an account" };

export default async function SignUpPage(props: NextProps) {
  const next = await readNext(props);
  return (
    <AccountForm
      title="Create an account"
      detail="Keep your orders in one place, and pay with store credit."
      action="signUp"
      asksEmail
      password={{ label: "Password", name: "password", minLength: PASSWORD_LENGTH.min }}
      submitLabel="Create account"
      onSuccess={{ goTo: next }}
    >
      <p>
        Already have one?{" "}
        <Link href={accountPath("sign-in", next)} className="link">
          Sign in
        </Link>
      </p>
    </AccountForm>
  );
}
