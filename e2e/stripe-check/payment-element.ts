import type { Frame, Page } from "@playwright/test";
import { vi } from "vitest";
import { payButton } from "../browser/shopper";

// Stripe does not document what is inside its frames. If the check cannot fill them, mend these.
const NUMBER = "input[name=number]";
const OTHER_FIELDS = { expiry: "12 / 49", cvc: "123", postalCode: "94103" };
const PASS_CHALLENGE = "#test-source-authorize-3ds";

const PATIENCE = { timeout: 60_000, interval: 250 };

function frameWith(page: Page, selector: string): Promise<Frame> {
  return vi.waitFor(async () => {
    for (const frame of page.frames()) {
      if (await frame.locator(selector).first().isVisible()) return frame;
    }
    throw new Error(`No frame shows ${selector}. Did Stripe.js load?`);
  }, PATIENCE);
}

/** Fills in the Payment Element and pays. Resolves to the id of the token that it made. */
export async function payByCard(page: Page, number: string): Promise<string> {
  const frame = await frameWith(page, NUMBER);
  await frame.locator(NUMBER).fill(number);
  // Which fields there are depends on the country, which Stripe guesses from the network.
  const country = frame.locator("select[name=country]");
  if (await country.isVisible()) await country.selectOption("US");
  for (const [name, value] of Object.entries(OTHER_FIELDS)) {
    const field = frame.locator(`input[name=${name}]`);
    if (await field.isVisible()) await field.fill(value);
  }
  const [request] = await Promise.all([
    page.waitForRequest(/\/(checkout\.pay|wallet\.topUp)$/),
    payButton(page).click(),
  ]);
  return request.postDataJSON().confirmationToken;
}

export async function passChallenge(page: Page): Promise<void> {
  const button = (await frameWith(page, PASS_CHALLENGE)).locator(PASS_CHALLENGE);
  // The button shows before its script is ready, and a layer over it can swallow clicks.
  await vi.waitUntil(
    async () => {
      await button.press("Enter", { timeout: 2_000 }).catch(() => {});
      return !(await button.isVisible().catch(() => false));
    },
    { ...PATIENCE, interval: 1_000 },
  );
}
