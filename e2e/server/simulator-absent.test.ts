import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { loadReminders } from "@/app/_lib/dev-tools";
import { GET, POST } from "@/app/api/simulator/lab/route.dev";
import { openStripe } from "@/server/boot";
import { readSettings } from "@/server/runtime/settings";
import { getServices } from "@/server/services";
import { projectRoot } from "../support/environment";

vi.mock("@/server/services");

test("with Stripe keys, `next dev` has no controls and no link to them", async () => {
  vi.stubEnv("NODE_ENV", "development");
  const keys = { STRIPE_SECRET_KEY: "sk_test_own", STRIPE_PUBLISHABLE_KEY: "pk_test_own" };
  const { lab } = await openStripe(readSettings(keys), () => "http://127.0.0.1:1");
  vi.mocked(getServices).mockResolvedValue({ lab });

  const request = new Request("http://127.0.0.1:1/api/simulator/lab");
  expect([(await GET(request)).status, (await POST(request)).status]).toEqual([404, 404]);
  expect(await loadReminders()).toBeUndefined();
  vi.unstubAllEnvs();
});

test("the production build has none of the simulator's code, and no socket for SQL", () => {
  const scripts = ["server", "static"].flatMap((folder) => {
    const root = join(projectRoot, ".next", folder);
    const names = readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".js"));
    return names.map((name) => readFileSync(join(root, name), "utf8"));
  });
  const isBuilt = (text) => scripts.some((script) => script.includes(text));

  const ofSimulator = ["sk_test_simulator", "stored_500", "loseStripeReply", "/api/simulator/lab"];
  const ofDevServer = [...ofSimulator, "Open the simulator", "commands.address", "savepoint probe"];
  expect(["Payments are simulated", ...ofDevServer].filter(isBuilt)).toEqual([
    "Payments are simulated",
  ]);
});
