import { redirect } from "next/navigation";
import { requireAccount } from "@/app/_lib/require-account";
import { createPageCaller } from "@/server/trpc/page-caller";

/** Every page starts with this. A layout could not do it: it is skipped when only the page changes. */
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
