import { expect, test, vi } from "vitest";
import { InputError } from "../src/attempt.ts";
import { openTestTab } from "./test-tab.ts";

const never = () => new Promise(() => {});

async function open(standing, calls, storage?) {
  const lookUp = async () => ({ subject: null, liveKey: null, ...standing });
  const transport = { lookUp, send: vi.fn(never), abandon: vi.fn(never), ...calls };
  const tab = openTestTab(transport, storage);
  await vi.waitFor(() => expect(tab.runner.state.phase).not.toBe("checking"));
  return { ...tab, ...transport };
}

test("a stranger's attempt is bound to the session that its click starts, through a reload", async () => {
  const identify = vi.fn(async () => "guest");
  const first = await open({}, { identify });
  expect(identify).not.toHaveBeenCalled();
  first.pay();
  await vi.waitFor(() => expect(first.send.mock.calls[0][2]).toBe("guest"));
  first.runner.close();

  const reloaded = await open({ account: "another" }, { identify }, first.storage);
  await vi.waitFor(() => expect(reloaded.send.mock.calls[0][2]).toBe("guest"));
  reloaded.runner.cancel();
  await vi.waitFor(() => expect(reloaded.abandon.mock.calls[0][4]).toBe("guest"));
  expect(identify).toHaveBeenCalledOnce();
  reloaded.runner.close();
});

test("nothing is sent or kept if no session can be started", async () => {
  const tab = await open({}, { identify: () => Promise.reject(new InputError("No cookies.")) });
  tab.pay();
  await vi.waitFor(() =>
    expect(tab.runner.state.failure).toEqual({ kind: "not-sent", message: "No cookies." }),
  );
  expect([tab.send.mock.calls, tab.storage.size]).toEqual([[], 0]);
});

test("an adopted attempt is bound to the account that reported it", async () => {
  const tab = await open({ account: "guest", liveKey: "live" }, { resume: vi.fn(never) });
  await vi.waitFor(() =>
    expect(tab.resume).toHaveBeenCalledWith("live", expect.anything(), "guest"),
  );
  tab.runner.close();
});
