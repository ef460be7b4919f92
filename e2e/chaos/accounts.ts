import { password, signUp } from "../support/accounts";
import { createCustomer } from "../support/customer";
import type { Shop } from "../support/shop";
import { type Browser, insist } from "./browser/browsers";

export interface Account {
  email: string;
  cookie: string;
}

/** Made before the first turn, and shared by many visits, since hashing a password is slow. */
export function createAccounts(shop: Shop, count: number): Promise<Account[]> {
  const create = async () => {
    const customer = createCustomer(shop.url);
    return { email: await signUp(customer), cookie: customer.cookie() };
  };
  return Promise.all(Array.from({ length: count }, create));
}

/** Without a try's short timeout, since a hash that is given up on still takes a busy server's time. */
export function signIn(browser: Browser, { email }: Account): Promise<void> {
  return insist(browser, async () => {
    const response = await browser.fetch("/api/auth/sign-in/email", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ email, password }),
    });
    if (!response.ok) throw new Error(`Signing in answered ${response.status}`);
  });
}
