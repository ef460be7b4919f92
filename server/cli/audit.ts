import { openStripe } from "../boot";
import { openDatabase } from "../db/open";
import { audit } from "../jobs/audit/audit";
import { installation } from "../payments/schema";
import { modeOf } from "../runtime/config";
import { readSettings, SetupError } from "../runtime/settings";
import { createStripeGateway } from "../stripe/gateway";
import { runCommand } from "./command";

const PROGRESS_INTERVAL_MS = 2_000;

await runCommand(async () => {
  const settings = readSettings(process.env, "command");
  // A newer checkout must not change a running shop's tables by looking at them.
  const { patientDb: db, close } = await openDatabase(settings, {
    shouldMigrate: !settings.DATABASE_URL,
  });
  const [installed] = await db.select().from(installation);
  if (!installed) {
    const advice = settings.DATABASE_URL ? "Check DATABASE_URL." : "Run `npm run dev` first.";
    throw new SetupError(`No server has ever started on this database. ${advice}`);
  }
  const stripeConfig = await openStripe(settings);
  const mode = modeOf(stripeConfig);
  if (mode !== installed.mode) {
    throw new SetupError(
      `This database has ${installed.mode} payments, and the Stripe settings are for ${mode} ones.`,
    );
  }
  const stripe = createStripeGateway(stripeConfig);

  let lastProgressAt = performance.now();
  function onProgress(message: string) {
    if (performance.now() - lastProgressAt < PROGRESS_INTERVAL_MS) return;
    lastProgressAt = performance.now();
    console.error(`${message}…`);
  }

  let found = 0;
  const installationId = installed.id;
  for await (const { kind, message } of audit({ db, stripe, installationId, mode, onProgress })) {
    found++;
    console.log(`${kind}: ${message}`);
  }
  await close();
  console.log(`${found} ${found === 1 ? "difference" : "differences"}.`);
  return found === 0 ? 0 : 1;
});
