import { openStripe } from "../boot";
import { openDatabase } from "../db/open";
import { installation } from "../db/schema";
import { audit } from "../jobs/audit";
import { readSettings } from "../settings";
import { createStripeGateway } from "../stripe/gateway";
import { runCommand } from "./command";

const PROGRESS_INTERVAL_MS = 2_000;

await runCommand(async () => {
  const settings = readSettings(process.env, "command");
  const { db, close } = await openDatabase(settings);
  const stripe = createStripeGateway(await openStripe(settings));
  const [installed] = await db.select().from(installation);

  let lastProgressAt = performance.now();
  function onProgress(message: string) {
    if (performance.now() - lastProgressAt < PROGRESS_INTERVAL_MS) return;
    lastProgressAt = performance.now();
    console.error(`${message}…`);
  }

  let found = 0;
  const installationId = installed?.id ?? "never started";
  for await (const { kind, message } of audit({ db, stripe, installationId, onProgress })) {
    found++;
    console.log(`${kind}: ${message}`);
  }
  await close();
  console.log(`${found} ${found === 1 ? "difference" : "differences"}.`);
  return found === 0 ? 0 : 1;
});
