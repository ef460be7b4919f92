import { text as readText } from "node:stream/consumers";
import { connect } from "../db/client";
import { openDatabase } from "../db/open";
import { explainTlsFailure } from "../db/tls";
import { sendCommand } from "../dev/command-socket";
import { type Report, runSql } from "../dev/run-sql";
import { DATA_DIRECTORY, readSettings, SetupError } from "../runtime/settings";
import { runCommand } from "./command";

async function run(text: string): Promise<Report> {
  const settings = readSettings(process.env, "command");
  const url = settings.DATABASE_URL;
  const canSend = !url && process.env.NODE_ENV !== "production";
  const report = canSend && (await sendCommand(DATA_DIRECTORY, { name: "sql", text }));
  if (report) return report;
  // Not the server's pool, which gives a statement 10 seconds.
  const { pool, close } = url
    ? connect(url, { poolSize: 1 })
    : await openDatabase(settings, { shouldMigrate: false });
  try {
    return await runSql(pool, text);
  } catch (error) {
    throw explainTlsFailure(error);
  } finally {
    await close();
  }
}

await runCommand(async () => {
  const { stdin, argv } = process;
  const text = argv.slice(2).join(" ") || (stdin.isTTY ? "" : await readText(stdin));
  if (!text.trim()) throw new SetupError('Usage: npm run sql -- "select * from products"');
  const { output, problem } = await run(text);
  if (output) console.log(output);
  if (problem) console.error(problem);
  return problem ? 1 : 0;
});
