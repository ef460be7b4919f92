import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { SECRET_KEY } from "./credentials";
import { connect, failureOf, ORDER, RETURN_URL, setUp } from "./test-setup";

const HOUR_MS = 60 * 60 * 1000;
const withToken = (id) => ({
  ...ORDER,
  confirm: true,
  confirmation_token: id,
  return_url: RETURN_URL,
});

function newStateFile() {
  const directory = mkdtempSync(join(tmpdir(), "simulator-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return join(directory, "state.jsonl");
}

describe("the clock", () => {
  test("a key is forgotten after 24 hours, and then charges again", async () => {
    const { simulator, pay } = await setUp();
    await pay("pm_card_visa", "key");
    simulator.advanceClock(23.9 * HOUR_MS);
    await pay("pm_card_visa", "key");
    expect(simulator.charges()).toHaveLength(1);
    simulator.advanceClock(0.1 * HOUR_MS);
    await pay("pm_card_visa", "key");
    expect(simulator.charges()).toHaveLength(2);
  });

  test("a token lasts 12 hours", async () => {
    const { simulator, intents } = await setUp();
    const [first, second] = [simulator.createToken(), simulator.createToken("pm_card_visa")];
    simulator.advanceClock(11.9 * HOUR_MS);
    expect((await intents.create(withToken(first))).status).toBe("succeeded");
    simulator.advanceClock(0.1 * HOUR_MS);
    expect((await failureOf(intents.create(withToken(second)))).message).toContain("expired");
  });

  test("lists filter by `created`", async () => {
    const { simulator, intents } = await setUp();
    const made = [];
    for (let n = 0; n < 3; n++) {
      made.push(await intents.create(ORDER));
      simulator.advanceClock(HOUR_MS);
    }
    const [old, middle, recent] = made;
    const list = async (created) => (await intents.list({ created })).data;
    expect(await list(middle.created)).toEqual([middle]);
    expect(await list({ gt: middle.created })).toEqual([recent]);
    expect(await list({ gte: middle.created })).toEqual([recent, middle]);
    expect(await list({ lt: middle.created })).toEqual([old]);
    expect(await list({ gt: old.created, lte: middle.created })).toEqual([middle]);
  });
});

describe("the state file", () => {
  test("keeps tokens, challenges, events and the clock, but no card number", async () => {
    const stateFile = newStateFile();
    const before = await setUp({ stateFile });
    before.simulator.advanceClock(100 * HOUR_MS);
    const token = before.simulator.createToken("4242424242424242");
    const challenged = await before.pay("pm_card_threeDSecure2Required");
    await before.simulator.close();

    const { simulator, intents } = await setUp({ stateFile });
    expect(simulator.events()).toEqual(before.simulator.events());
    expect(simulator.completeChallenge(challenged.id, "pass").status).toBe("succeeded");
    const paid = await intents.create(withToken(token));
    expect(paid.created).toBeGreaterThanOrEqual(challenged.created);
    expect(readFileSync(stateFile, "utf8")).not.toContain("4242424242424242");
  });

  test("a charge and its key survive kill -9", { timeout: 30_000 }, async () => {
    const stateFile = newStateFile();
    const script = `
      const { startSimulator } = await import(${JSON.stringify(new URL("index.ts", import.meta.url))});
      process.send((await startSimulator({ stateFile: ${JSON.stringify(stateFile)} })).url);`;
    const child = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], {
      stdio: ["ignore", "inherit", "inherit", "ipc"],
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const [url] = await once(child, "message");
    const params = { ...ORDER, confirm: true, payment_method: "pm_card_visa" };
    const request = [{ ...params, return_url: RETURN_URL }, { idempotencyKey: "key" }];
    const first = await connect(url, SECRET_KEY).paymentIntents.create(...request);
    child.kill("SIGKILL");
    await once(child, "exit");

    const { simulator, intents } = await setUp({ stateFile });
    expect(await intents.create(...request)).toEqual(first);
    expect(simulator.charges()).toMatchObject([{ intentId: first.id, amount: 2000 }]);
  });

  test("a refund or dispute that was still to come arrives after a restart, once", async () => {
    const stateFile = newStateFile();
    const before = await setUp({ stateFile, laterMs: 60_000 });
    for (const card of ["pm_card_pendingRefund", "pm_card_refundFail"]) {
      before.simulator.refundInDashboard((await before.pay(card)).id);
    }
    await before.pay("pm_card_createDispute");
    await before.simulator.close();

    for (const disputes of [2, 3]) {
      const { simulator, pay } = await setUp({ stateFile, laterMs: 0 });
      // This dispute is due last, so once it is here nothing else is on its way.
      const { id } = await pay("pm_card_createDispute");
      await expect.poll(() => simulator.disputes().at(-1)?.payment_intent).toBe(id);
      expect(simulator.disputes()).toHaveLength(disputes);
      expect(simulator.refunds()).toMatchObject([{ status: "succeeded" }, { status: "failed" }]);
      const refunded = simulator.refunds()[0].payment_intent;
      expect(() => simulator.refundInDashboard(refunded)).toThrow("already been refunded");
      await simulator.close();
    }
  });

  test("loading drops expired keys, and events older than 30 days", async () => {
    const stateFile = newStateFile();
    const before = await setUp({ stateFile });
    await before.pay("pm_card_visa", "old-key");
    before.simulator.advanceClock(31 * 24 * HOUR_MS);
    const recent = await before.pay("pm_card_visa", "new-key");
    await before.simulator.close();

    const { simulator, pay } = await setUp({ stateFile });
    expect(simulator.events()).toEqual(before.simulator.events().slice(2));
    expect(readFileSync(stateFile, "utf8")).not.toContain("old-key");
    expect(await pay("pm_card_visa", "new-key")).toEqual(recent);
    expect(simulator.charges()).toHaveLength(2);
  });

  test("a half-written commit is dropped, and later ones are kept", async () => {
    const stateFile = newStateFile();
    for (let restarts = 0; restarts < 3; restarts++) {
      const { simulator, pay } = await setUp({ stateFile });
      expect(simulator.charges()).toHaveLength(restarts);
      await pay();
      await simulator.close();
      appendFileSync(stateFile, '[["charges",{"id":"ch_torn"}],["inte');
    }
  });

  test("some other file is refused, and left as it was", async () => {
    const stateFile = newStateFile();
    writeFileSync(stateFile, "notes\n");
    await expect(setUp({ stateFile })).rejects.toThrow("not a simulator state file");
    expect(readFileSync(stateFile, "utf8")).toBe("notes\n");
  });
});
