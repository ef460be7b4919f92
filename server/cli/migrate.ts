import { openDatabase } from "../db/open";
import { readSettings } from "../runtime/settings";
import { runCommand } from "./command";

await runCommand(async () => {
  const { close } = await openDatabase(readSettings(process.env, "command"));
  await close();
  console.log("The database is up to date.");
  return 0;
});
