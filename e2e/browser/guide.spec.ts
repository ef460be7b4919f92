import { type BrowserContext, expect, type Page, type Route, test } from "@playwright/test";
import { build } from "esbuild";
import { RESEND_WINDOW_MS } from "@/lib/protocol";
import { startExampleShop } from "../guide/example-shop";
import { password, uniqueEmail } from "../support/accounts";
import {
  button,
  CARDS,
  challenge,
  delayRequests,
  fillForm,
  payButton,
  payWith,
  payWithoutReply,
  status,
} from "./shopper";

// The guide's components, each on a page of its own with no Next, against the guide's procedures.

const ENTRY = `
  import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
  import { AppRouterContext } from "next/dist/shared/lib/app-router-context.shared-runtime";
  import { PathnameContext } from "next/dist/shared/lib/hooks-client-context.shared-runtime";
  import { createRoot } from "react-dom/client";
  import { ServerWording } from "./app/_components/server-wording";
  import { ShopContext } from "./app/_hooks/use-shop";
  import BookPage from "./docs/examples/shop/app/book/page";
  import WaitlistPage from "./docs/examples/shop/app/waitlist/page";
  import { SpendButton } from "./docs/examples/spend-button";

  const Page = { "/": SpendButton, "/book": BookPage, "/waitlist": WaitlistPage }[location.pathname];
  createRoot(document.querySelector("main")).render(
    <PathnameContext value={location.pathname}>
      <QueryClientProvider client={new QueryClient()}>
        <ShopContext value={{ currency: "usd", locale: "en-US", paymentMethods: ["card"] }}>
          <AppRouterContext value={{ refresh() {} }}>
            <ServerWording><Page /></ServerWording>
          </AppRouterContext>
        </ShopContext>
      </QueryClientProvider>
    </PathnameContext>,
  );`;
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

async function servePages(context: BrowserContext) {
  await context.route("**/api/simulator/**", async (route) => {
    const url = route.request().url().replace(`${shop.url}/api/simulator`, shop.simulator.url);
    await route.fulfill({ response: await route.fetch({ url }) });
  });
  const body = '<meta charset="utf-8"><main></main><script src="/example.js"></script>';
  await context.route(
    ({ origin, pathname }) => origin === shop.url && !pathname.startsWith("/api/"),
    (route) => {
      const { pathname } = new URL(route.request().url());
      if (pathname === "/example.js") return route.fulfill({ body: script });
      return route.fulfill({
        contentType: "text/html",
        body: /^\/orders/.test(pathname) ? "" : body,
      });
    },
  );
}
test.beforeEach(({ context }) => servePages(context));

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

test.describe("a first-time visitor", () => {
  const JOIN = "**/waitlist.join";
  const START = "**/account.startGuest";
  const joinButton = (page: Page) => button(page, "Join the waiting list");
  const joined = (page: Page) => expect(page.getByText("You are number")).toBeVisible();
  const count = async (table) => (await shop.services.db.execute(`select from ${table}`)).length;
  let guestsBefore;
  const tally = async () => ({
    guests: (await count("users")) - guestsBefore,
    entries: await count("waitlist_entries"),
  });

  async function openWaitlist(page: Page) {
    await page.goto(`${shop.url}/waitlist`);
    await expect(joinButton(page)).toBeEnabled();
  }

  test.beforeEach(async ({ page }) => {
    await shop.sql`delete from waitlist_entries`;
    guestsBefore = await count("users");
    await openWaitlist(page);
  });

  test("becomes a guest only at the click, and a lost reply has one effect", async ({ page }) => {
    expect([await tally(), await page.context().cookies()]).toEqual([
      { guests: 0, entries: 0 },
      [],
    ]);
    const sent = new Promise<Route>((resolve) => page.route(JOIN, resolve, { times: 1 }));
    await joinButton(page).dblclick();
    const route = await sent;
    expect(await route.request().allHeaders()).toMatchObject({
      cookie: expect.any(String),
      "payonce-account": expect.any(String),
    });
    await route.fetch();
    await page.reload();
    await joined(page);
    expect(await tally()).toEqual({ guests: 1, entries: 1 });
  });

  test("who clicks in two tabs at once is one guest", async ({ page, context }) => {
    const second = await context.newPage();
    await openWaitlist(second);
    const releases = [await delayRequests(page, START), await delayRequests(second, START)];
    for (const tab of [page, second]) await joinButton(tab).click();
    const waiting = () =>
      page.evaluate(async () => (await navigator.locks.query()).pending?.length);
    await expect.poll(waiting).toBe(1);
    for (const release of releases) release();
    for (const tab of [page, second]) await joined(tab);
    expect(await tally()).toEqual({ guests: 1, entries: 2 });
  });

  test("whose browser drops the cookie is told so, and nothing happens", async ({ page }) => {
    await page.route(START, async (route) => {
      const reply = await fetch(route.request().url(), {
        method: "POST",
        headers: { "content-type": "application/json" },
      });
      await route.fulfill({ json: await reply.json() });
    });
    await joinButton(page).click();
    await expect(status(page)).toContainText("Allow cookies for this site, and try again. Nothing");
    expect((await tally()).entries).toBe(0);
    await page.unroute(START);
    await joinButton(page).click();
    await joined(page);
  });

  test("past the limit on guests is told when to try again", async ({ page }) => {
    await shop.customer().mutate("account.startGuest", {});
    await shop.sql`update rate_limits set points = 1e6 where key like 'guests%'`;
    await joinButton(page).click();
    await expect(status(page)).toContainText(/Too many new visitors.*Try again in/);
    await shop.sql`delete from rate_limits`;
    expect(await tally()).toEqual({ guests: 1, entries: 0 });
  });
});

test.describe("booking", () => {
  let slot;
  let chargesBefore;
  const charged = () =>
    shop.simulator
      .charges()
      .slice(chargesBefore)
      .map((it) => it.amount);
  const receipt = (page: Page) => expect(page).toHaveURL(/\/orders\/[\da-f-]{36}$/);

  async function choose(page: Page) {
    await page.goto(`${shop.url}/book`);
    await page.getByLabel("Slot").selectOption(slot.id);
    await expect(payButton(page)).toBeEnabled();
  }

  test.beforeEach(async ({ page }) => {
    slot = await shop.addSlot();
    chargesBefore = shop.simulator.charges().length;
    await choose(page);
  });

  test("a decline, then a lost reply and a reload, charge once", async ({ page }) => {
    await payWith(page, CARDS.declined);
    await expect(status(page)).toContainText("declined");
    await fillForm(page);
    await payWithoutReply(page, "**/bookings.book");
    await page.reload();
    await receipt(page);
    expect(charged()).toEqual([4500]);
  });

  test("a new tab takes up 3-D Secure, and another customer is refused", async ({
    page,
    context,
    browser,
  }) => {
    const rival = await browser.newPage();
    await servePages(rival.context());
    await choose(rival);
    await payWith(page, CARDS.challenged);
    await expect(challenge(page)).toBeVisible();
    await page.close();

    await payWith(rival, CARDS.good);
    await expect(status(rival)).toContainText("is no longer available");
    await expect(rival.getByRole("option", { name: slot.name })).toBeDisabled();
    await rival.close();

    const tab = await context.newPage();
    await tab.goto(`${shop.url}/book`);
    await challenge(tab).getByRole("button", { name: "Pass the check" }).click();
    await receipt(tab);
    expect(charged()).toEqual([4500]);
  });
});
