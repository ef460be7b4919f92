#!/usr/bin/env node
// This folder is JavaScript because Node runs no TypeScript from node_modules, where npx puts it.
import { relative, resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { parseArgs } from "node:util";
import { createShop } from "./create-shop.js";
import { updateShop } from "./update-shop.js";

const USAGE = `Usage: create-payonce [FOLDER]
       create-payonce [FOLDER] --update [--from ADDRESS]

Copies a ready PayOnce shop into FOLDER, which must be new or empty. "." is the current folder.
With no FOLDER, it asks for one.

  --update        Merge this release into the shop in FOLDER, or in the current folder
  --from ADDRESS  The release that the shop has, if its git history lacks it: a clone that is at
                  that release, its tarball, or git+URL#COMMIT
  -h, --help      Show this text`;

const SUGGESTED_FOLDER = "my-shop";

async function main() {
  const { values, positionals } = parseArgs({
    options: {
      help: { type: "boolean", short: "h" },
      update: { type: "boolean" },
      from: { type: "string" },
    },
    allowPositionals: true,
    strict: false,
  });
  const { help, update, from, ...others } = values;
  if (help) return console.log(USAGE);
  const [unknown] = Object.keys(others);
  if (unknown) throw new Error(`There is no option named "${unknown}".\n\n${USAGE}`);
  if (positionals.length > 1) {
    throw new Error(`Name one folder. Put quotes around spaces: ${quote(positionals.join(" "))}`);
  }
  if (typeof from === "boolean" || (from && !update)) {
    throw new Error(`--from needs an address, and --update.\n\n${USAGE}`);
  }
  if (update) return reportUpdate(await updateShop(resolve(positionals[0] ?? "."), from));
  const folder = resolve(positionals[0]?.trim() || (await askForFolder()));
  const history = await createShop(folder);
  console.log(`${nextSteps(folder)}\n${history}`);
}

/** @param {Awaited<ReturnType<typeof updateShop>>} update */
function reportUpdate({ version, isNew, conflicts = [], start }) {
  if (!isNew) return console.log(`The shop already has PayOnce ${version}.`);
  const next = `run npm install and restart the server, which migrates.
"Upgrading" in CHANGELOG.md lists any other steps. To go back before you restart:
git reset --hard ${start}`;
  if (conflicts.length === 0) return console.log(`Merged PayOnce ${version}. Now ${next}`);
  throw new Error(`You and PayOnce ${version} changed the same lines in:

${conflicts.map((path) => `  ${path}`).join("\n")}

Resolve each, git add it, and git commit. Then ${next}`);
}

async function askForFolder() {
  if (!process.stdin.isTTY) throw new Error(`Name a folder for the shop.\n\n${USAGE}`);
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`Folder for the shop (${SUGGESTED_FOLDER}): `);
  terminal.close();
  return answer.trim() || SUGGESTED_FOLDER;
}

/** @param {string} folder */
function nextSteps(folder) {
  const path = relative(process.cwd(), folder).replace(/^-/, "./-");
  const commands = [...(path ? [`cd ${quote(path)}`] : []), "npm install", "npm run dev"];
  return `Your shop is in ${folder}. Next:

${commands.map((command) => `  ${command}`).join("\n")}

Then open http://localhost:3000 and buy something with a test card. It needs no settings.
README.md says how to make the shop your own.`;
}

/**
 * As a shell needs it, so that a printed command can be pasted.
 * @param {string} word
 */
function quote(word) {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

await main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
