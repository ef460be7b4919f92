import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { EVENT_TYPES } from "@/server/stripe/event";

const read = (path) => readFileSync(path, "utf8");
const all = (text, pattern) => [...text.matchAll(pattern)].map((match) => match.slice(1));

test.each([
  ["guide", 6],
  ["mutations", 3],
])("every block of code in %s is a file that is type-checked and run", (name, blocks) => {
  const guide = read(`docs/${name}.md`);
  const shown = all(guide, /\]\((examples\/[\w./-]+)\)\n\n```tsx?\n(.*?)```/gs);
  expect(shown).toHaveLength(blocks);
  expect(all(guide, /^```tsx?$/gm)).toHaveLength(shown.length);
  for (const [path, code] of shown) expect(code, path).toBe(read(`docs/${path}`));
});

// They are type-checked, and run by the other tests here. To change one, keep a copy of it for this.
test("the examples of 0.3.0 are unchanged", () => {
  const digests = {
    "client.ts": "249fd634502258a7",
    "credits.ts": "b128a90bdf7ccc0e",
    "provider.ts": "731c55a9feeeb8e0",
    "router.ts": "c81e869f9dd7cb8d",
    "schema.ts": "c8f4bef5eef6cffc",
    "spend-button.tsx": "fb8a468e097ac634",
    "texts.ts": "972927207f588f89",
  };
  for (const [file, digest] of Object.entries(digests)) {
    const text = read(`docs/examples/${file}`).replaceAll("\r\n", "\n");
    expect(hash("sha256", text).slice(0, 16), file).toBe(digest);
  }
});

test("going live lists exactly the events that the webhook takes", () => {
  const listed = all(read("docs/going-live.md"), /`((?:payment_intent|refund|charge)\.[\w.]+)`/g);
  expect(listed.flat().toSorted()).toEqual(EVENT_TYPES.toSorted());
});

test("a build traces the migrations, for hosts that ship only traced files", () => {
  const { files } = JSON.parse(read(".next/server/instrumentation.js.nft.json"));
  const migrations = readdirSync("drizzle", { recursive: true }).filter((name) =>
    /(\.sql|_journal\.json)$/.test(name),
  );
  const needed = migrations.map((name) => `../../drizzle/${name}`);
  expect(files).toEqual(expect.arrayContaining(needed));
});

test.each(["guide", "mutations", "guarantees", "architecture", "going-live", "runbook", "browser"])(
  "the links and paths in %s lead somewhere",
  (name) => {
    const page = read(`docs/${name}.md`);
    const anchorsOf = (text) =>
      all(text, /^#+ (.*)$/gm).map(([it]) =>
        it
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
    const isThere = ([file, anchor]) =>
      existsSync(`docs/${file}`) &&
      (!anchor || anchorsOf(file ? read(`docs/${file}`) : page).includes(anchor));
    const links = all(page, /\]\((?!https?:)([^)#]*)#?([^)]*)\)/g);
    // Not the text of a link, which is checked by its target.
    const paths = all(page, /`((?:app|e2e|lib|server)\/[\w/.-]+)`(?!\])/g).flat();
    expect(links.filter((link) => !isThere(link))).toEqual([]);
    expect(paths.filter((path) => !existsSync(path))).toEqual([]);
  },
);
