import { expect, onTestFinished, test } from "vitest";
import { createCustomer } from "./customer";
import { startShop } from "./shop";

test("a shop sells, and keeps its receipt when its server is killed and started again", async () => {
  const shop = await startShop({ servers: 0 });
  onTestFinished(shop.close);
  const first = await shop.addServer();
  const customer = createCustomer(shop.url);
  const input = await customer.prepareCheckout(shop.simulator);
  const receipt = await customer.mutate("checkout.pay", input);
  expect(receipt.data).toMatchObject({ status: "succeeded" });

  await first.kill();
  const second = await shop.addServer({ port: first.port });

  expect((await customer.mutate("checkout.pay", input)).text).toBe(receipt.text);
  expect(shop.simulator.charges()).toHaveLength(1);
  second.pause();
  expect(await second.stop()).toBe(143);
});

test("a server that lacks a setting fails to start, with its logs", async () => {
  await expect(startShop({ env: { APP_SECRET: undefined } })).rejects.toThrow(/APP_SECRET/);
});
