import type { Metadata } from "next";
import { requireAccount } from "@/app/_lib/page-data";
import { getServices } from "@/server/services";
import { createPageCaller } from "@/server/trpc/page-caller";
import { WalletView } from "./wallet-view";

export const metadata: Metadata = { title: "Your wallet" };

export default async function WalletPage() {
  const { email } = await requireAccount("/wallet");
  const { cardForm } = (await getServices()).config;
  const wallet = await (await createPageCaller()).wallet.get();
  // The key, because the stored attempt is named after the account.
  return <WalletView key={email} email={email} initial={wallet} cardForm={cardForm} />;
}
