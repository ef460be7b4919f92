import type { Metadata } from "next";
import { Link } from "@/app/_components/link";
import { PageMessage } from "@/app/_components/page-message";

export const metadata: Metadata = { title: "Password changed" };

export default function PasswordChangedPage() {
  return (
    <PageMessage
      icon="check"
      title="Your password has changed"
      detail="Your account has been signed out on every device."
    >
      <Link href="/account/sign-in" className="button">
        Sign in with it
      </Link>
    </PageMessage>
  );
}
