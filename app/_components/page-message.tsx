import type { ReactNode } from "react";
import { Icon, type IconName } from "./icon";
import { Link } from "./link";

interface Props {
  icon: IconName;
  title: string;
  detail: string;
  /** What to do next: a link or a button. */
  children: ReactNode;
}

/** A whole page that has one thing to say. */
export function PageMessage({ icon, title, detail, children }: Props) {
  return (
    <div className="mx-auto flex max-w-md flex-col items-center py-16 text-center">
      <span className="mb-6 rounded-full bg-brand-soft p-4 text-brand">
        <Icon name={icon} className="size-7" />
      </span>
      <h1 className="title">{title}</h1>
      <p className="mt-3 mb-8 text-balance text-muted">{detail}</p>
      {children}
    </div>
  );
}

export function EmptyCart() {
  return (
    <PageMessage icon="bag" title="Your cart is empty" detail="Whatever you add will wait here.">
      <Link href="/" className="button">
        Browse the shop
      </Link>
    </PageMessage>
  );
}
