import { expect, type Page } from "@playwright/test";
import { EXAMPLE_ADDRESSES } from "@/app/express/example-wallet";
import { sheetOf } from "./express-stand-in";
import { button, CARDS } from "./shopper";

const dollars = (cents: number) => `$${(cents / 100).toFixed(2)}`;

/** A customer's steps in the simulator's sheet. A pick resolves to false if the shop rejects it. */
export function simulatedWallet(page: Page) {
  const dialog = page.getByRole("dialog", { name: "Simulated wallet" });
  const approve = dialog.getByRole("button", { name: "Approve" });
  async function isAccepted() {
    const refusal = dialog.getByText("The shop can't use");
    await expect(approve.and(page.locator(":enabled")).or(refusal)).toBeVisible();
    return approve.isEnabled();
  }
  return {
    button: button(page, "Use a simulated wallet"),
    isOpen: () => dialog.isVisible(),
    async pickAddress(city: string) {
      await dialog.getByLabel("Wallet address").selectOption(city);
      return isAccepted();
    },
    async pickRate(name: string) {
      const select = dialog.getByLabel("Wallet delivery");
      await select.selectOption({ label: await select.getByText(name).textContent() });
      return isAccepted();
    },
    expectTotal: (cents: number) => expect(approve).toHaveText(`Approve ${dollars(cents)}`),
    async approve(card = CARDS.good, times = 1) {
      await dialog.getByLabel("Wallet card").selectOption(card);
      await expect(approve).toBeEnabled();
      await approve.evaluate((it: HTMLElement, clicks) => {
        for (let count = 0; count < clicks; count++) it.click();
      }, times);
    },
    cancel: () => dialog.getByRole("button", { name: "Cancel" }).click(),
  };
}

export type Wallet = ReturnType<typeof simulatedWallet>;

/** The same steps in the sheet of the Stripe.js stand-in. */
export function standInWallet(page: Page): Wallet {
  const sheet = sheetOf(page);
  return {
    button: button(page, "Stand-in wallet"),
    isOpen: async () => (await sheet.state()).isOpen,
    pickAddress: (city) =>
      sheet.pickAddress(EXAMPLE_ADDRESSES.find((it) => it.address.city === city)),
    pickRate: sheet.pickRate,
    async expectTotal(cents) {
      const { total, lineItems } = await sheet.state();
      expect([total, lineItems.reduce((sum, it) => sum + it.amount, 0)]).toEqual([cents, cents]);
    },
    approve: (card = CARDS.good, times = 1) => sheet.confirm(card, times),
    cancel: sheet.cancel,
  };
}

/** A click is turned away while the page updates its total, so it is repeated, as a customer would. */
export async function openSheet(wallet: Wallet) {
  await expect(async () => {
    if (!(await wallet.isOpen())) await wallet.button.click({ timeout: 2000 });
    await expect.poll(wallet.isOpen, { timeout: 1000 }).toBe(true);
  }).toPass({ timeout: 30_000 });
}
