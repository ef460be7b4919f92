import type { Metadata } from "next";
import { Link } from "@/app/_components/link";
import { PageMessage } from "@/app/_components/page-message";
import { findResetLogin, minPasswordLength } from "@/server/auth/logins";
import { getServices } from "@/server/services";
import { AccountForm } from "../account-form";

export const metadata: Metadata = { title: "Choose a new password" };

export default async function ResetPasswordPage(props: {
  searchParams: Promise<{ token?: string | string[] }>;
}) {
  const token = String((await props.searchParams).token ?? "");
  const login = await findResetLogin((await getServices()).db, token);
  if (!login) {
    return (
      <PageMessage
        icon="lock"
        title="This link has expired or has been used"
        detail="A link to choose a new password works once, within an hour."
      >
        <Link href="/account/forgot" className="button">
          Ask for a new link
        </Link>
      </PageMessage>
    );
  }
  return (
    <AccountForm
      title="Choose a new password"
      detail="This signs you out on every device."
      action="reset"
      token={token}
      password={{ label: "New password", name: "newPassword", minLength: minPasswordLength(login) }}
      submitLabel="Save password"
      onSuccess={{ goTo: "/account/reset/done" }}
    >
      <Link href="/account/forgot" className="link">
        Ask for a new link
      </Link>
    </AccountForm>
  );
}
