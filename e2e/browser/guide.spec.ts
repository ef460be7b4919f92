import { expect, type Page, test } from "@playwright/test";
import { build } from "esbuild";
import { RESEND_WINDOW_MS } from "@/lib/protocol";
import { startExampleShop } from "../guide/example-shop";
import { password, uniqueEmail } from "../support/accounts";

// The guide's button, on a page of its own, against the guide's procedure.

const ENTRY = `
  import { createRoot } from "react-dom/client";
  import { SpendButton } from "./docs/examples/spend-button";
  createRoot(document.querySelector("main")).render(<SpendButton />);`;
const SPEND = "**/credits.spend";

let shop;
let script;

test.beforeAll(async () => {
  shop = await startExampleShop();
  const { outputFiles } = await build({
    stdin: { contents: ENTRY, loader: "tsx", resolveDir: process.cwd() },
    bundle: true,
    write: false,
    jsx: "automatic",
    define: { "process.env.NODE_ENV": '"production"', "process.env": "{}" },
  });
  script = outputFiles[0].text;
});
test.afterAll(() => shop.close());

const spendButton = (page: Page) => page.getByRole("button", { name: "Spend a credit" });

async function auth(page: Page, path: string, email: string) {
  const options = { data: { name: "", email, password }, headers: { origin: shop.url } };
  await expect(await page.request.post(`${shop.url}/api/auth/${path}/email`, options)).toBeOK();
}

async function newAccount(page: Page, credits: number) {
  const email = uniqueEmail();
  await page.context().clearCookies();
  await auth(page, "sign-up", email);
  const cookies = (await page.context().cookies()).map((it) => `${it.name}=${it.value}`);
  return { email, left: await shop.grant(cookies.join("; "), credits) };
}

async function open(page: Page, credits: number) {
  const account = await newAccount(page, credits);
  const html = '<main></main><script src="/example.js"></script>';
  await page.route(`${shop.url}/`, (route) =>
    route.fulfill({ contentType: "text/html", body: html }),
  );
  await page.route("**/example.js", (route) => route.fulfill({ body: script }));
  await page.goto(shop.url);
  return account;
}

async function spendAndLoseReplies(page: Page) {
  await page.route(SPEND, async (route) => {
    await route.fetch();
    await route.abort();
  });
  await spendButton(page).click();
  await expect(page.getByRole("status")).toContainText("We're confirming your request");
}

const stopLosingReplies = (page: Page) => page.unroute(SPEND);

test("a double click spends one credit, and a refusal is shown", async ({ page }) => {
  const { left } = await open(page, 1);
  await spendButton(page).dblclick();
  await page.getByRole("button", { name: "0 left" }).click();
  await spendButton(page).click();
  await expect(page.getByRole("status")).toContainText("You have too few credits.");
  expect(await left()).toBe(0);
});

test("a lost reply survives a reload, and waits for its own account", async ({ page }) => {
  const first = await open(page, 5);
  await spendAndLoseReplies(page);
  await page.goto("about:blank");
  await stopLosingReplies(page);

  const second = await newAccount(page, 5);
  await page.goto(shop.url);
  await expect(page.getByRole("status")).toContainText("Sign in to the same account");
  await auth(page, "sign-in", first.email);
  await expect(page.getByRole("button", { name: "4 left" })).toBeVisible();
  expect([await first.left(), await second.left()]).toEqual([4, 5]);
});

test("an attempt that has grown old is called unknown, and blocks the next", async ({ page }) => {
  const { left } = await open(page, 5);
  await spendAndLoseReplies(page);
  await page.clock.setSystemTime(Date.now() + RESEND_WINDOW_MS + 1_000);
  await expect(page.getByRole("status")).toContainText("It may have gone through");
  await stopLosingReplies(page);
  await page.reload();
  await expect(page.getByRole("status")).toContainText("It may have gone through");
  await expect(spendButton(page)).toBeDisabled();

  await page.getByRole("button", { name: "I have checked" }).click();
  await spendButton(page).click();
  await expect(page.getByRole("button", { name: "3 left" })).toBeVisible();
  expect(await left()).toBe(3);
});
