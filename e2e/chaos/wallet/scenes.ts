import { type Account, signIn } from "../accounts";
import { type Browser, insist } from "../browser/browsers";
import { HABITS, type Habit, seeThrough, someMoment } from "../browser/habits";
import { openTab } from "../browser/tab";
import { CHALLENGED_CARD, DECLINED_CARD, GOOD_CARD } from "../cards";
import { checkoutPage } from "../checkout/page";
import type { Scene } from "../scenes";
import { creditCheckoutPage, type FilledCart, topUpPage } from "./pages";

const PRODUCT = { id: "sound-pack", price: 1_200 };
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
  "races two carts for one balance": { share: 2, play: race },
  "signs in in mid-payment": { share: 2, play: signInWhilePaying },
};

function toppingUp(habit: Habit, firstCard: string): Scene<Props> {
  return {
    share: 1,
    play: ({ asHolder }, count) =>
      asHolder((browser) =>
        HABITS[habit]({ browser, firstCard, count, openTab: () => openTab(browser, topUpPage) }),
      ),
  };
}

function spending(habit: Habit, credit: number, firstCard: string): Scene<Props> {
  return {
    share: 1,
    play: ({ asHolder }, count) =>
      asHolder(async (browser) => {
        await ensureCredit(browser, credit);
        const page = creditCheckoutPage(await fillCart(browser, 1), credit);
        await HABITS[habit]({ browser, firstCard, count, openTab: () => openTab(browser, page) });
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
    await Promise.all(tabs.map((tab) => tab.offersPayment()));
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

/** If another visit's payment has frozen the account's cart, gives that cart as it is. */
function fillCart(browser: Browser, quantity: number): Promise<FilledCart> {
  const { cart } = browser.api;
  return insist(browser, (options) =>
    cart.setItem.mutate({ productId: PRODUCT.id, quantity }, options).catch(async (error) => {
      if (error.data?.reason !== "cart_frozen") throw error;
      const { id, total } = await cart.get.query(undefined, options);
      if (!id) throw error;
      return { id, total };
    }),
  );
}
