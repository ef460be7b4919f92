import type { ReactNode } from "react";
import { Tabs } from "../_components/tabs";

const PAGES = {
  "/admin/settings": "Shop",
  "/admin/settings/shipping": "Shipping",
  "/admin/settings/tax": "Tax",
  "/admin/settings/codes": "Discount codes",
};

export default function SettingsLayout({ children }: { children: ReactNode }) {
  return (
    <div className="-mt-8 pt-4">
      <Tabs label="Settings" pages={PAGES} />
      {children}
    </div>
  );
}
