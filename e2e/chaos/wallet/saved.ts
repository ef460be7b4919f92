import { type Browser, inTime } from "../browser/browsers";
import { HABITS } from "../browser/habits";
import { openTab } from "../browser/tab";
import type { Means } from "../means";
import type { Scene } from "../scenes";
import { creditCheckoutPage, fillCart, topUpPage } from "./pages";
import type { Props } from "./scenes";

export const SAVED_SCENES: Record<string, Scene<Props>> = {
  "saves a method at the checkout": withSaved((browser) =>
    buy(browser, { save: browser.random.pick(browser.menu.savable) }),
  ),
  "pays with a saved method": withSaved((browser, savedMethodId) =>
    buy(browser, { savedMethodId }),
  ),
  "tops up with a saved method": withSaved((browser, savedMethodId) =>
    topUp(browser, { savedMethodId }),
  ),
  "removes a saved method while paying with it": withSaved((browser, savedMethodId) =>
    Promise.all([
      topUp(browser, { savedMethodId }),
      browser.api.savedMethods.remove.mutate({ savedMethodId }, inTime()).catch(() => {}),
    ]),
  ),
};

/** An account with nothing saved first saves two methods at once, which race for its Customer. */
function withSaved(
  act: (browser: Browser, savedMethodId: string) => Promise<unknown>,
): Scene<Props> {
  return {
    share: 1,
    play: (props, count) =>
      props.asHolder(async (browser) => {
        const list = () => browser.api.savedMethods.list.query(undefined, inTime()).catch(() => {});
        const save = () => topUp(browser, { save: browser.random.pick(browser.menu.savable) });
        let saved = (await list()) ?? (await list());
        if (saved?.methods.length === 0)
          saved = await Promise.all([save(), save()]).then(async () => (await list()) ?? list());
        if (!saved?.methods.length) return;
        count();
        await act(browser, browser.random.pick(saved.methods).id);
      }),
  };
}

const topUp = (browser: Browser, firstMeans: Means) =>
  HABITS.waits({ browser, firstMeans, count() {}, openTab: () => openTab(browser, topUpPage) });

async function buy(browser: Browser, firstMeans: Means) {
  const page = creditCheckoutPage(await fillCart(browser, 1), 0);
  const habit = browser.random.pick(["waits", "reloads", "pays in two tabs"] as const);
  await HABITS[habit]({ browser, firstMeans, count() {}, openTab: () => openTab(browser, page) });
}
