import { loadDemoCatalog } from "../catalog/demo/seed";
import { openDatabase } from "../db/open";
import { readSettings } from "../runtime/settings";
import { runCommand } from "./command";

await runCommand(async () => {
  const { db, close } = await openDatabase(readSettings(process.env, "command"));
  const added = await loadDemoCatalog(db);
  await close();
  console.log(`The demo catalog is loaded: ${added} products added.`);
  return 0;
});
