import type { Metadata } from "next";
import { redirect } from "next/navigation";
import { PageMessage } from "@/app/_components/page-message";
import { SignOutButton } from "@/app/_components/site-header";
import { requireAccount } from "@/app/_lib/page-data";

export const metadata: Metadata = { title: "Staff only" };

export default async function StaffOnlyPage() {
  const { email, isStaff } = await requireAccount("/admin");
  if (isStaff) redirect("/admin");
  return (
    <PageMessage
      icon="lock"
      title="The console is for staff"
      detail={`You are signed in as ${email}, which is not a staff login.`}
    >
      <SignOutButton className="button" />
    </PageMessage>
  );
}
