import { readSettings } from "../config";
import { openDatabase } from "../db/open";
import { loadDemoCatalog } from "../shop/seed";
import { runCommand } from "./command";

await runCommand(async () => {
  // Seeding needs no setting but the database, in production too.
  const { db, close } = await openDatabase(
    readSettings({ DATABASE_URL: process.env.DATABASE_URL }),
  );
  const added = await loadDemoCatalog(db);
  await close();
  console.log(`The demo catalog is loaded: ${added} products added.`);
});
