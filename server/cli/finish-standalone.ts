import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

// Runs after `next build`, whose standalone folder has neither static files nor our commands.

const STANDALONE = ".next/standalone";
const COMMANDS = ["migrate", "staff", "seed", "audit"];

/** Bundled CommonJS packages use `require` and `__dirname`, which an ES module lacks. */
const PRELUDE = `import { createRequire as createRequireForBundle } from "node:module";
const require = createRequireForBundle(import.meta.url);
const __dirname = import.meta.dirname;
process.env.NODE_ENV = "production";`;

const readJson = (path: string) => JSON.parse(readFileSync(path, "utf8"));

// A build for Vercel has no such folder.
if (existsSync(STANDALONE)) {
  // In a monorepo the server is in a subfolder.
  const folder = join(STANDALONE, readJson(".next/required-server-files.json").relativeAppDir);
  for (const path of [".next/static", "public"].filter(existsSync)) {
    cpSync(path, join(folder, path), { recursive: true });
  }

  await build({
    entryPoints: COMMANDS.map((name) => `server/cli/${name}.ts`),
    outdir: join(folder, "commands"),
    bundle: true,
    splitting: true,
    platform: "node",
    format: "esm",
    banner: { js: PRELUDE },
    define: { "process.env.NODE_ENV": '"production"' },
    external: ["@opentelemetry/sdk-node", "sharp"],
  });

  const commands = COMMANDS.map((name) => [name, `node commands/${name}.js`]);
  const scripts = { start: "node server.js", ...Object.fromEntries(commands) };
  const manifest = { ...readJson("package.json"), scripts };
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest, null, 2));
}
