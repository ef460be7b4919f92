import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { failureOf, setUpMethods } from "../test-setup";
import { openLab } from "./lab";

const soon = (read) => expect.poll(read, { interval: 5 });

/** Its shop answers anything with an empty 200. */
async function setUpLab() {
  const shop = createServer((request, response) => text(request).then(() => response.end("{}")));
  await once(shop.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void shop.close());
  const parts = await setUpMethods({ laterMs: 1 });
  const lab = openLab(parts.simulator, () => `http://127.0.0.1:${shop.address().port}`);
  return { ...parts, lab, money: () => lab.state().activity.money };
}

test("a held debit is shown as processing, and takes the fate that is on when it is let go", async () => {
  const { simulator, lab, money, payWith, statusOf } = await setUpLab();
  lab.setSwitch("debitsStayProcessing", true);
  lab.setSwitch("debitsFail", true);
  const held = await payWith("sepa_debit");
  expect(money()).toMatchObject({ charges: [], processing: [{ method: "sepa_debit" }] });
  lab.setSwitch("debitsStayProcessing", false);
  await soon(() => statusOf(held.id)).toBe("requires_payment_method");

  lab.setSwitch("debitsAreReturned", true);
  expect(lab.state().switchedOn).toEqual(["debitsAreReturned"]);
  const { id } = await payWith("sepa_debit");
  await soon(simulator.disputes).toMatchObject([{ payment_intent: id }]);
  expect(money()).toMatchObject({ charges: [{ amount: 2000 }], processing: [] });
});

test("an approval after a cancel moves money only as a switch says", async () => {
  const { simulator, lab, money, intents, payWith } = await setUpLab();
  async function approveCanceled() {
    lab.clearActivity();
    const { id } = await intents.cancel((await payWith("ideal")).id);
    simulator.answerBank(id, "approve");
    return [money().silentDebits.length, money().charges.length];
  }
  expect(await approveCanceled()).toEqual([0, 0]);
  lab.setSwitch("silentDebit", true);
  expect(await approveCanceled()).toEqual([1, 0]);
  lab.setSwitch("lateCharge", true);
  expect(await approveCanceled()).toEqual([0, 1]);
  lab.setSwitch("refuseCancels", true);
  expect((await failureOf(approveCanceled())).code).toBe("payment_intent_unexpected_state");
});

test("a head start is listed, but leaves the count and the lost reply to its payment", async () => {
  const { lab } = await setUpLab();
  lab.setSwitch("loseBrowserReply", true);
  const init = { method: "POST", body: JSON.stringify({ idempotencyKey: "one" }) };
  const send = async (name) => (await fetch(`${lab.shopUrl()}/api/trpc/${name}`, init)).json();
  await send("checkout.headStart");
  await expect(send("checkout.pay")).rejects.toThrow();
  expect(lab.state().activity).toMatchObject({
    counts: { requests: 1 },
    rows: [
      { name: "checkout.pay", lost: "reply" },
      { name: "checkout.headStart", lost: null },
    ],
  });
});
