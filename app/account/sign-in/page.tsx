import type { Metadata } from "next";
import { Link } from "@/app/_components/link";
import { accountPath, type NextProps, readNext } from "@/app/_lib/next-path";
import { AccountForm } from "../account-form";

export const metadata: Metadata = { title: "Sign in" };

export default async function SignInPage(props: NextProps) {
  const next = await readNext(props);
  return (
    <AccountForm
      title="Sign in"
      detail="Your cart and your orders come with you."
      action="signIn"
      asksEmail
      password={{ label: "Password", name: "password" }}
      submitLabel="Sign in"
      onSuccess={{ goTo: next }}
    >
      <Link href={accountPath("forgot", next)} className="link">
        Forgot your password?
      </Link>
      <p>
        New here?{" "}
        <Link href={accountPath("sign-up", next)} className="link">
          Create an account
        </Link>
      </p>
    </AccountForm>
  );
}
