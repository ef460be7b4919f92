import type { Metadata } from "next";
import type { ReactNode } from "react";
import { createPageCaller } from "@/server/trpc/page-caller";
import { Tabs } from "./_components/tabs";
import { TwoFactorReminder } from "./_lib/staff";

export const metadata: Metadata = { robots: { index: false } };

const PAGES = {
  "/admin": "Overview",
  "/admin/attention": "Attention",
  "/admin/to-ship": "To ship",
  "/admin/products": "Products",
  "/admin/settings": "Settings",
};

export default async function AdminLayout({ children }: { children: ReactNode }) {
  const account = await (await createPageCaller()).account.get();
  return (
    <div className="[&_time]:whitespace-nowrap">
      {account?.isStaff && <Tabs label="Console" pages={PAGES} />}
      {account?.isStaff && <TwoFactorReminder email={account.email} />}
      {children}
    </div>
  );
}
