import { parseArgs } from "node:util";
import { startPostgres } from "@/e2e/support/postgres";
import { ensurePostgres } from "@/e2e/support/runner/install";
import { build, runCommand } from "@/e2e/support/runner/steps";
import { describeMachine, formatFigures, missesTarget } from "./report";
import type { Figure, Scenario } from "./scenario";
import { click } from "./scenarios/click";
import { crowd } from "./scenarios/crowd";
import { debits } from "./scenarios/debits";
import { duplicates } from "./scenarios/duplicates";
import { floods } from "./scenarios/floods";
import { javascript } from "./scenarios/javascript";
import { memory } from "./scenarios/memory";
import { middleware } from "./scenarios/middleware";
import { pages } from "./scenarios/pages";
import { pay } from "./scenarios/pay";
import { procedures } from "./scenarios/procedures";
import { rest } from "./scenarios/rest";
import { roundTrips } from "./scenarios/round-trips";
import { scale } from "./scenarios/scale";

const scenarios = [
  middleware,
  roundTrips,
  pay,
  duplicates,
  crowd,
  memory,
  floods,
  procedures,
  rest,
  pages,
  click,
  javascript,
  debits,
  scale,
];

async function main(): Promise<boolean> {
  const { values, positionals } = parseArgs({
    options: { check: { type: "boolean" }, "skip-build": { type: "boolean" } },
    allowPositionals: true,
  });
  const chosen = positionals.length > 0 ? positionals.map(scenarioNamed) : scenarios;
  if (!ensurePostgres()) throw new Error("The benchmark needs PostgreSQL 15 or later installed.");
  console.log(describeMachine());
  if (!values["skip-build"] && !(await build())) return false;

  const postgres = await startPostgres({ durable: true });
  const figures = await measure(chosen, postgres.url).finally(postgres.stop);
  const missed = figures.filter(missesTarget);
  console.log(missed.length > 0 ? `== Missed\n\n${formatFigures(missed)}` : "No target was missed");
  return !(values.check && missed.length > 0);
}

function scenarioNamed(name: string): Scenario {
  const scenario = scenarios.find((candidate) => candidate.name === name);
  if (scenario) return scenario;
  const names = scenarios.map((candidate) => candidate.name).join(" | ");
  throw new Error(`Usage: npm run bench -- [--check] [--skip-build] [${names}]...`);
}

async function measure(chosen: Scenario[], postgresUrl: string): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const scenario of chosen) {
    console.log(`== Measuring ${scenario.name}`);
    const own = await scenario.run(postgresUrl);
    console.log(`\n${formatFigures(own)}\n`);
    figures.push(...own);
  }
  return figures;
}

await runCommand(main);
