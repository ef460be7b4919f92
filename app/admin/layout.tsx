import type { Metadata } from "next";
import type { ReactNode } from "react";
import { createPageCaller } from "@/server/trpc/page-caller";
import { ConsoleNav } from "./_components/console-nav";

export const metadata: Metadata = { robots: { index: false } };

export default async function AdminLayout({ children }: { children: ReactNode }) {
  const account = await (await createPageCaller()).account.get();
  return (
    <div className="[&_time]:whitespace-nowrap">
      {account?.isStaff && <ConsoleNav />}
      {children}
    </div>
  );
}
