import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { parseArgs } from "node:util";
import { PASSWORD_LENGTH } from "@/lib/protocol";
import { removeStaffRights, saveStaffLogin } from "../auth/staff";
import { openDatabase } from "../db/open";
import { readSettings, SetupError } from "../settings";
import { email as emailSchema } from "../trpc/inputs";
import { runCommand } from "./command";

await runCommand(async () => {
  const { values, positionals } = parseArgs({
    options: { remove: { type: "boolean" } },
    strict: false,
  });
  const email = emailSchema.safeParse(positionals[0]).data;
  if (!email || positionals.length > 1 || Object.keys(values).some((name) => name !== "remove")) {
    throw new SetupError(
      "Usage: npm run staff -- EMAIL [--remove]. The password is read from standard input.",
    );
  }
  const password = values.remove ? undefined : await readPassword();

  const { db, close } = await openDatabase(readSettings(process.env, "command"));
  if (password) await saveStaffLogin(db, email, password);
  else if (!(await removeStaffRights(db, email))) throw new SetupError(`${email} is not staff.`);
  await close();
  console.log(password ? `${email} can now sign in at /admin.` : `${email} is no longer staff.`);
  return 0;
});

async function readPassword(): Promise<string> {
  const { isTTY } = process.stdin;
  if (isTTY) process.stderr.write("Password: ");
  // On a terminal readline does the echoing, and here it echoes to nowhere.
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output, terminal: isTTY });
  const { value: password = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (isTTY) process.stderr.write("\n");
  const { min, max } = PASSWORD_LENGTH;
  if (password.length < min || password.length > max) {
    throw new SetupError(`The password must have ${min} to ${max} characters.`);
  }
  return password;
}
