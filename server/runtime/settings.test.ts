import { readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { expect, test } from "vitest";
import { readSettings } from "./settings";

const defaults = readSettings({});
const example = readFileSync(".env.example", "utf8");
const manual = readFileSync("docs/settings.md", "utf8");

const namesIn = (text) => text.match(/\b[A-Z][A-Z_]{3,}\b/g) ?? [];
const tableRows = (text) =>
  [...text.matchAll(/^\| (`.+?) +\| (.*?) *\|/gm)].map(([, names, value]) => ({
    names: namesIn(names),
    value: value.replaceAll("`", ""),
  }));

test(".env.example sets nothing until it is edited", () => {
  expect(parseEnv(example)).toEqual({});
});

test(".env.example offers every setting, with its default", () => {
  const offered = parseEnv(example.replace(/^# (?=\w+=)/gm, ""));
  // Next chooses its port before it reads .env.
  expect([...Object.keys(offered), "PORT"].sort()).toEqual(Object.keys(defaults).sort());
  for (const [name, value] of Object.entries(offered)) {
    expect(value, name).toBe(String(defaults[name] ?? ""));
  }
});

test("the manual lists every setting, with its default", () => {
  const rows = tableRows(manual);
  expect(rows.flatMap(({ names }) => names).sort()).toEqual(Object.keys(defaults).sort());
  for (const { names, value } of rows) {
    if (defaults[names[0]] !== undefined) expect(value, names[0]).toBe(String(defaults[names[0]]));
  }
});

test("both say which settings production needs", () => {
  const neededIn = (text) => text.split("## Needed in production")[1].split("## Optional")[0];
  const inManual = tableRows(neededIn(manual)).flatMap(({ names }) => names);
  expect(neededIn(example).match(/\w+(?==)/g)).toEqual(inManual);
  expect(() => readSettings({ NODE_ENV: "production" })).toThrow(
    expect.objectContaining({
      message: ["Check these settings:", ...inManual.map((it) => `- ${it} is not set`)].join("\n"),
    }),
  );
});
