import { password, signUp } from "../support/accounts";
import { createCustomer } from "../support/customer";
import type { Shop } from "../support/shop";
import { type Browser, insist } from "./browser/browsers";
import { createTestimony } from "./browser/testimony";
import type { Stage } from "./workload";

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

export async function createStaff({ shop, browsers }: Stage, count: number) {
  const staff = await createAccounts(shop, count);
  await shop.sql`update users set is_staff = true where email in ${shop.sql(staff.map((it) => it.email))}`;
  const testimony = createTestimony();
  let visits = 0;
  async function asStaff(task: string, act: (browser: Browser) => Promise<unknown>): Promise<void> {
    const member = visits++ % staff.length;
    const description = `${task}, by member ${member + 1}`;
    await browsers.visit({ description, testimony, cookie: staff[member]?.cookie }, act);
  }
  return { testimony, asStaff };
}
