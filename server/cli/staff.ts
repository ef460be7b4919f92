import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { parseArgs } from "node:util";
import { z } from "zod";
import { PASSWORD_LENGTH } from "@/lib/protocol";
import { loginEmail } from "../auth/email";
import { isLongEnough } from "../auth/logins";
import { removeStaffRights, saveStaffLogin } from "../auth/staff";
import { openDatabase } from "../db/open";
import { readSettings, SetupError } from "../runtime/settings";
import { email as emailInput } from "../trpc/inputs";
import { runCommand } from "./command";

await runCommand(async () => {
  const { values, positionals } = parseArgs({
    options: { remove: { type: "boolean" } },
    strict: false,
  });
  const email = emailInput.safeParse(positionals[0]).data;
  if (!email || positionals.length > 1 || Object.keys(values).some((name) => name !== "remove")) {
    throw new SetupError(
      "Usage: npm run staff -- EMAIL [--remove]. The password is read from standard input.",
    );
  }
  const unusable = values.remove ? undefined : loginEmail.safeParse(email).error;
  if (unusable) throw new SetupError(z.prettifyError(unusable));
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
  // Discards readline's echo, so that the password is not shown.
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output, terminal: isTTY });
  const { value: password = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (isTTY) process.stderr.write("\n");
  const { minForStaff, max } = PASSWORD_LENGTH;
  if (!isLongEnough(password, { isStaff: true }) || password.length > max) {
    throw new SetupError(`A staff password must have ${minForStaff} to ${max} characters.`);
  }
  return password;
}
