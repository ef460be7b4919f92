import { type Account, signIn } from "../accounts";
import { type Browser, insist } from "../browser/browsers";
import { HABITS, type Habit, seeThrough, someMoment } from "../browser/habits";
import { openTab } from "../browser/tab";
import { CHALLENGED_CARD, DECLINED_CARD, GOOD_CARD } from "../cards";
import { checkoutPage } from "../checkout/page";
import type { Menu } from "../means";
import type { Scene } from "../scenes";
import { creditCheckoutPage, fillCart, PRODUCT, topUpPage } from "./pages";
import { SAVED_SCENES } from "./saved";

const HALF_PRICE = PRODUCT.price / 2;

type Visit = <Result>(act: (browser: Browser) => Promise<Result>) => Promise<Result | undefined>;

export interface Props {
  account: Account;
  asHolder: Visit;
  asGuest: Visit;
}

export const SCENES: Record<string, Scene<Props>> = {
  "tops up": toppingUp("waits", GOOD_CARD),
  "tops up, declined": toppingUp("waits", DECLINED_CARD),
  "tops up with 3-D Secure": toppingUp("waits", CHALLENGED_CARD),
  "tops up and reloads": toppingUp("reloads", GOOD_CARD),
  "tops up and walks away": toppingUp("walks away", GOOD_CARD),
  "pays with credit alone": { ...spending("waits", PRODUCT.price, GOOD_CARD), share: 2 },
  "pays with credit alone, in two tabs": spending("pays in two tabs", PRODUCT.price, GOOD_CARD),
  "splits with a card": spending("waits", HALF_PRICE, GOOD_CARD),
  "splits, declined": spending("waits", HALF_PRICE, DECLINED_CARD),
  "splits with 3-D Secure": spending("waits", HALF_PRICE, CHALLENGED_CARD),
  "splits and cancels": spending("cancels", HALF_PRICE, GOOD_CARD),
  "tops up with any method": toppingUp("waits", ({ methods }) => methods),
  "tops up with a debit that may fail": toppingUp("waits", (it) => [it.goodDebit, it.failingDebit]),
  "splits with any method": spending("waits", HALF_PRICE, ({ methods }) => methods),
  "splits with a debit that fails": spending("waits", HALF_PRICE, (it) => [it.failingDebit]),
  ...SAVED_SCENES,
  "races two carts for one balance": { share: 2, play: race },
  "signs in in mid-payment": { share: 2, play: signInWhilePaying },
};

/** A test card, or some of the shop's other ways to pay. */
type Choice = string | ((menu: Menu) => string[]);

const choose = ({ random, menu }: Browser, choice: Choice) =>
  typeof choice === "string" ? choice : random.pick(choice(menu));

function toppingUp(habit: Habit, choice: Choice): Scene<Props> {
  return {
    share: 1,
    play: ({ asHolder }, count) =>
      asHolder((browser) =>
        HABITS[habit]({
          browser,
          firstMeans: choose(browser, choice),
          count,
          openTab: () => openTab(browser, topUpPage),
        }),
      ),
  };
}

function spending(habit: Habit, credit: number, choice: Choice): Scene<Props> {
  return {
    share: 1,
    play: ({ asHolder }, count) =>
      asHolder(async (browser) => {
        await ensureCredit(browser, credit);
        const page = creditCheckoutPage(await fillCart(browser, 1), credit);
        await HABITS[habit]({
          browser,
          firstMeans: choose(browser, choice),
          count,
          openTab: () => openTab(browser, page),
        });
      }),
  };
}

/** An account has a second cart only if a guest brings one. Each cart asks for the whole balance. */
async function race({ account, asHolder, asGuest }: Props, count: () => void) {
  const first = await asHolder(async (browser) => {
    const quantity = Math.ceil((await ensureCredit(browser, PRODUCT.price)) / PRODUCT.price) || 1;
    return { quantity, cart: await fillCart(browser, quantity) };
  });
  if (!first) return;
  await asGuest(async (browser) => {
    const carts = [first.cart, await fillCart(browser, first.quantity)];
    await signIn(browser, account);
    const tabs = carts.map((cart) => openTab(browser, creditCheckoutPage(cart, cart.total)));
    const offers = await Promise.all(tabs.map((tab) => tab.offersPayment()));
    if (!offers.every(Boolean)) return;
    for (const tab of tabs) tab.pay(browser.random.pick([GOOD_CARD, DECLINED_CARD]));
    count();
    await Promise.all(tabs.map(seeThrough));
  });
}

function signInWhilePaying({ account, asGuest }: Props, count: () => void) {
  return asGuest(async (browser) => {
    await fillCart(browser, 1);
    const tab = openTab(browser, checkoutPage);
    // A failover may have lost the cart since it was filled.
    if (!(await tab.offersPayment())) return;
    tab.pay(browser.random.pick([GOOD_CARD, CHALLENGED_CARD]));
    await someMoment(browser);
    if (!tab.runner.state.key) return;
    count();
    await signIn(browser, account);
    await tab.offersPayment();
  });
}

/** Tops up once if the balance is short, and returns it. Another visit may spend it at once. */
async function ensureCredit(browser: Browser, needed: number): Promise<number> {
  const readBalance = async () =>
    (await insist(browser, (options) => browser.api.wallet.get.query(undefined, options))).balance;
  const balance = await readBalance();
  if (balance >= needed) return balance;
  await HABITS.waits({ browser, count() {}, openTab: () => openTab(browser, topUpPage) });
  return readBalance();
}
