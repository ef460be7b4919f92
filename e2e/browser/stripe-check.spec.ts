import { expect, test } from "@playwright/test";
import { startSimulator } from "@/simulator";
import { cleanEnvironment } from "../support/environment";
import { startProcess } from "../support/processes";

test("with both keys, stripe:check also drives the shop in a browser", async () => {
  const simulator = await startSimulator({ laterMs: 200 });
  const env = cleanEnvironment({
    STRIPE_API_URL: simulator.url,
    STRIPE_SECRET_KEY: simulator.secretKey,
    STRIPE_PUBLISHABLE_KEY: simulator.publishableKey,
  });
  const run = startProcess("npm", ["run", "--silent", "stripe:check", "--", "--no-build"], { env });
  const code = await run.exited;
  await simulator.close();

  expect(run.logs()).toMatch(/with a stand-in for the Payment Element\n( +held .*\n){6}/);
  expect(run.logs()).toMatch(/\n\d\d held, 0 failed\.\n$/);
  expect(code).toBe(0);
  expect(simulator.charges().filter((it) => it.metadata.cart_id)).toHaveLength(4);
});
