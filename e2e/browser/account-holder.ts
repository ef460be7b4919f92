import { randomUUID } from "node:crypto";
import { expect, type Page } from "@playwright/test";
import { password, uniqueEmail } from "../support/accounts";
import type { Shop } from "../support/shop";
import { payButton } from "./shopper";

/** One of better-auth's endpoints, called with the browser's cookies as another tab would. */
export async function callAuth(page: Page, path: string, data: object) {
  const origin = new URL((await page.request.get("/api/health")).url()).origin;
  await expect(
    await page.request.post(`/api/auth/${path}`, { data, headers: { origin } }),
  ).toBeOK();
}

export async function signUp(page: Page): Promise<string> {
  const email = uniqueEmail();
  await callAuth(page, "sign-up/email", { name: "", email, password });
  return email;
}

/** Fills in and submits the sign-in or the sign-up form. */
export async function submitCredentials(page: Page, email: string, typed = password) {
  await page.getByLabel("Password").fill(typed);
  await page.getByLabel("Email").fill(email);
  await payButton(page).click();
}

async function mutate(page: Page, path: string, input: object) {
  const data = { idempotencyKey: randomUUID(), ...input };
  const reply = await page.request.post(`/api/trpc/${path}`, { data });
  await expect(reply).toBeOK();
  return (await reply.json()).result.data;
}

/** A real top-up, so it counts among the test's charges. */
export async function giveCredit(page: Page, { simulator }: Shop, amount: number, card?: string) {
  return mutate(page, "wallet.topUp", {
    amount,
    confirmationToken: await simulator.createToken(card),
  });
}

export const balance = (page: Page) => page.getByRole("region", { name: "Balance" });
export const headerLink = (page: Page, name: string) =>
  page.getByRole("banner").getByRole("link", { name });
