import { redirect } from "next/navigation";
import { requireAccount } from "@/app/_lib/require-account";
import { createPageCaller } from "@/server/trpc/page-caller";

/** Every page starts with this. A layout could not do it: it is skipped when only the page changes. */
export async function requireStaff(path: string) {
  const { email, isStaff } = await requireAccount(path);
  if (!isStaff) redirect("/admin/staff-only");
  return { email, admin: (await createPageCaller()).admin };
}
