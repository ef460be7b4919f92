import { openDatabase } from "../db/open";
import { DATA_DIRECTORY, readSettings, SetupError } from "../runtime/settings";
import { runCommand } from "./command";

async function migrateOnce(): Promise<void> {
  const settings = readSettings(process.env, "command");
  // A constant in a production build, which keeps the socket out of it.
  if (process.env.NODE_ENV !== "production" && !settings.DATABASE_URL) {
    const { sendCommand } = await import("../dev/command-socket");
    const report = await sendCommand(DATA_DIRECTORY, { name: "migrate" });
    if (report?.problem) throw new SetupError(report.problem);
    if (report) return;
  }
  const { close } = await openDatabase(settings);
  await close();
}

await runCommand(async () => {
  await migrateOnce();
  console.log("The database is up to date.");
  return 0;
});
