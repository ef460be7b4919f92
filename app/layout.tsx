import type { Metadata } from "next";
import { connection } from "next/server";
import type { ReactNode } from "react";
import { createPageCaller } from "@/server/trpc/page-caller";
import { ModeBanner } from "./_components/mode-banner";
import { Providers } from "./_components/providers";
import { SiteFooter } from "./_components/site-footer";
import { SiteHeader } from "./_components/site-header";
import { getCart, getShop } from "./_lib/page-data";
import { ReceiptStage } from "./orders/receipt-stage";
import "./globals.css";

export async function generateMetadata(): Promise<Metadata> {
  const { name } = await getShop();
  return {
    title: { default: name, template: `%s · ${name}` },
    description: "A checkout that charges you exactly once, whatever the network does.",
    // The addresses of a receipt and of a password reset hold tokens.
    referrer: "strict-origin",
  };
}

export default async function RootLayout({ children }: { children: ReactNode }) {
  await connection();
  const caller = await createPageCaller();
  const [shop, cart, account] = await Promise.all([getShop(), getCart(), caller.account.get()]);
  return (
    <html lang="en" className="scroll-py-20">
      <body className="flex min-h-dvh flex-col bg-paper text-ink antialiased">
        <a href="#main" className="button fixed top-2 left-2 z-20 not-focus:sr-only">
          Skip to content
        </a>
        <Providers shop={shop} cart={cart}>
          <ModeBanner />
          <SiteHeader account={account} />
          <main
            id="main"
            className="mx-auto w-full max-w-5xl flex-1 px-4 pt-8 pb-16 sm:px-6 sm:pt-10"
          >
            <ReceiptStage>{children}</ReceiptStage>
          </main>
          <SiteFooter shopName={shop.name} />
        </Providers>
      </body>
    </html>
  );
}
