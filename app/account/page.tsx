import { domainToUnicode } from "node:url";
import type { Metadata } from "next";
import { Icon, type IconName } from "@/app/_components/icon";
import { Link } from "@/app/_components/link";
import { SignOutButton } from "@/app/_components/site-header";
import { requireAccount } from "@/app/_lib/page-data";
import { SavedList } from "./saved-list";

export const metadata: Metadata = { title: "Your account" };

type Place = { href: string; icon: IconName; name: string; detail: string };

const PLACES: Place[] = [
  { href: "/orders", icon: "receipt", name: "Orders", detail: "Receipts and refunds" },
  { href: "/wallet", icon: "wallet", name: "Wallet", detail: "Your store credit" },
  { href: "/account/forgot", icon: "lock", name: "Password", detail: "Choose a new one" },
];

const STAFF_PLACES: Place[] = [
  ...PLACES,
  {
    href: "/account/two-factor",
    icon: "check",
    name: "Two-factor sign-in",
    detail: "A code from your phone",
  },
];

export default async function AccountPage() {
  const { email, isStaff } = await requireAccount("/account");
  const asTyped = email.replace(/[^@]+$/, (domain) => domainToUnicode(domain) || domain);
  return (
    <div className="mx-auto max-w-md">
      <h1 className="title">Your account</h1>
      <p className="mt-2 text-muted wrap-anywhere">Signed in as {asTyped}</p>
      <ul className="panel my-6 divide-y divide-line overflow-hidden">
        {(isStaff ? STAFF_PLACES : PLACES).map(({ href, icon, name, detail }) => (
          <li key={href}>
            <Link
              href={href}
              className="flex items-center gap-4 p-4 text-sm -outline-offset-2 hover:bg-paper/60"
            >
              <Icon name={icon} className="size-10 rounded-full bg-brand-soft p-2.5 text-brand" />
              <div>
                <p className="font-medium">{name}</p>
                <p className="text-muted">{detail}</p>
              </div>
            </Link>
          </li>
        ))}
      </ul>
      <SavedList key={email} account={email} />
      <SignOutButton className="button-quiet w-full" />
    </div>
  );
}
