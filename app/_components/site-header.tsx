"use client";

import { usePathname, useRouter, useSearchParams } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { useLatestAccount } from "@/app/_hooks/use-account";
import { useHydrated } from "@/app/_hooks/use-browser";
import { useCart } from "@/app/_hooks/use-cart";
import { useShop } from "@/app/_hooks/use-shop";
import type { Account } from "@/app/_lib/api";
import { accountPath } from "@/app/_lib/next-path";
import { forgetDraft } from "@/app/checkout/draft-store";
import { Icon } from "./icon";
import { Link } from "./link";

const ITEM =
  "flex h-11 items-center gap-1.5 rounded-lg px-2 whitespace-nowrap text-muted hover:text-ink aria-[current]:text-ink";
/** Hidden on a phone, where the logo and the account page lead to the same places. */
const WIDE_ONLY = "max-md:hidden";

export function SiteHeader(props: { account: Account }) {
  const account = useAccount(props.account);
  const signInPath = useSignInPath();
  const { name } = useShop();
  const count = useCart().lines.reduce((sum, line) => sum + line.quantity, 0);
  return (
    <header className="sticky top-0 z-10 border-b border-line bg-paper/90 backdrop-blur">
      <div className="mx-auto flex h-16 max-w-5xl items-center justify-between gap-2 px-4 sm:px-6">
        <Link
          href="/"
          className="flex min-w-0 items-center gap-2 text-lg font-semibold tracking-tight"
        >
          <Icon name="one" className="size-7 rounded-lg bg-brand text-white" />
          <span
            className={`truncate ${account?.isStaff ? "max-sm:sr-only" : "max-[22rem]:sr-only"}`}
          >
            {name}
          </span>
        </Link>
        <nav aria-label="Main" className="-mr-2 flex items-center text-sm font-medium sm:gap-3">
          {account?.isStaff && <NavLink href="/admin">Console</NavLink>}
          <NavLink href="/" className={WIDE_ONLY}>
            Shop
          </NavLink>
          <NavLink href="/orders">Orders</NavLink>
          {account && (
            <NavLink href="/wallet" className={WIDE_ONLY}>
              Wallet
            </NavLink>
          )}
          <NavLink href="/cart">
            Cart
            {count > 0 && (
              <span className="min-w-5 rounded-full bg-brand px-1.5 text-center text-xs/5 text-white">
                {count}
                <span className="sr-only">{count === 1 ? " item" : " items"}</span>
              </span>
            )}
          </NavLink>
          {account ? (
            <>
              <NavLink href="/account">Account</NavLink>
              <SignOutButton className={`${ITEM} ${WIDE_ONLY}`} />
            </>
          ) : (
            <NavLink href={signInPath}>Sign in</NavLink>
          )}
        </nav>
      </div>
    </header>
  );
}

function useAccount(initialData: Account): Account {
  const account = useLatestAccount(initialData) ?? null;
  const router = useRouter();
  // Other pages ask for their own data, or hold a form or payment that a refresh would interrupt.
  const isPageStale = usePathname() === "/account" && account?.email !== initialData?.email;
  useEffect(() => {
    // Offline, Next would leave for an error page.
    if (isPageStale && navigator.onLine) router.refresh();
  }, [isPageStale, router]);
  return account;
}

/** Leads back here, with the query: a mailed receipt opens only with its token. */
function useSignInPath(): string {
  const path = usePathname();
  const query = useSearchParams();
  if (!path.startsWith("/account"))
    return accountPath("sign-in", `${path}?${query}`.replace(/\?$/, ""));
  const next = query.get("next");
  return next ? accountPath("sign-in", next) : "/account/sign-in";
}

function NavLink({
  href,
  className = "",
  children,
}: {
  href: string;
  className?: string;
  children: ReactNode;
}) {
  return (
    <Link
      href={href}
      aria-current={usePathname() === href ? "page" : undefined}
      className={`${ITEM} ${className}`}
    >
      {children}
    </Link>
  );
}

export function SignOutButton({ className }: { className: string }) {
  const [hasFailed, setHasFailed] = useState(false);

  async function signOut() {
    // Loaded at the click, since this button is on every page.
    const auth = await import("@/app/_lib/auth-client").catch(() => null);
    if (!auth || (await auth.settle(auth.authClient.signOut())).problem) return setHasFailed(true);
    forgetDraft();
    // A whole new page, so that no cache keeps anything of the account.
    location.replace("/");
  }

  return (
    <button type="button" disabled={!useHydrated()} onClick={signOut} className={className}>
      <span aria-live="polite">{hasFailed ? "Still signed in. Try again" : "Sign out"}</span>
    </button>
  );
}
