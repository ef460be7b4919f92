import { setTimeout as sleep } from "node:timers/promises";
import type { AppServer } from "../../support/app-server";
import { waitFor } from "../../support/wait-for";
import { type Cluster, LEASE_MS } from "../cluster";
import { namesOf, type Random } from "../random";
import type { Tally } from "../tally";
import type { Failovers } from "./failovers";

const FAULTS_PER_ROUND = {
  "kill -9": 3,
  "short pause": 2,
  "pause past the lease": 2,
  "PostgreSQL crash": 1,
  "failover that loses commits": 1,
  "Stripe forgets its keys": 1,
};
type Kind = keyof typeof FAULTS_PER_ROUND;

const CHECKOUTS_PER_ROUND = 500;
const PAST_KEY_LIFETIME_MS = 25 * 3_600_000;
const DATABASE_DOWNTIME_MS = 500;

/** Goes by checkouts started and not by time, so that any run on any machine gets every kind. */
function schedule(checkouts: number, random: Random): { turn: number; kind: Kind }[] {
  const perRound = Object.values(FAULTS_PER_ROUND).reduce((sum, count) => sum + count);
  const length = perRound * Math.ceil(checkouts / CHECKOUTS_PER_ROUND);
  const draw = random.deck(FAULTS_PER_ROUND);
  return Array.from({ length }, (_, index) => ({
    turn: Math.floor((checkouts * (index + 1)) / (length + 1)),
    kind: draw(),
  }));
}

/** The faults that hit a whole process at once. */
export function createProcessFaults(
  cluster: Cluster,
  failovers: Failovers,
  checkouts: number,
  random: Random,
  tally: Tally,
) {
  const count = tally.declare("Processes", namesOf(FAULTS_PER_ROUND));
  // A missing safeguard shows without the staff who clear up after a failover.
  const plan = schedule(checkouts, random).filter(
    ({ kind }) => !cluster.without || kind !== "failover that loses commits",
  );
  const { faults, listDeaths } = createFaults(cluster, failovers, random);
  const underWay: Promise<void>[] = [];

  return {
    /** Starts what is due. Customers go on meanwhile, so faults overlap. */
    reach(turn: number): void {
      for (const { kind } of plan.filter((fault) => fault.turn === turn)) {
        const fault = faults[kind]().then(() => count(kind));
        // A failure to recover is thrown by `stop`.
        fault.catch(() => {});
        underWay.push(fault);
      }
    },
    stop: () => Promise.all(underWay),
    listDeaths,
  };
}

/** Each fault resolves once its victim is back. */
function createFaults(
  { postgres, shop, servers, restartServer }: Cluster,
  failovers: Failovers,
  random: Random,
) {
  const undisturbed = new Set(servers);
  let databaseIsBack = Promise.resolve();

  async function disturbServer(disturb: (server: AppServer) => Promise<AppServer>) {
    const server = await waitFor("a server that is up", () => {
      const [chosen] = random.shuffle([...undisturbed].filter((it) => !it.hasEnded()));
      return chosen && undisturbed.delete(chosen) && chosen;
    });
    undisturbed.add(await disturb(server));
  }

  async function restart(port: number): Promise<AppServer> {
    const outage = databaseIsBack;
    await outage;
    return restartServer(port).catch((error) => {
      // A server refuses to start without its database, and a supervisor would try again.
      if (outage === databaseIsBack) throw error;
      return restart(port);
    });
  }

  const pauseFor = (ms: number) =>
    disturbServer(async (server) => {
      server.pause();
      await sleep(ms);
      server.resume();
      return server;
    });

  const faults: Record<Kind, () => Promise<void>> = {
    "kill -9": () => disturbServer((server) => server.kill().then(() => restart(server.port))),
    "short pause": () => pauseFor(LEASE_MS * random.between(0.1, 0.5)),
    "pause past the lease": () => pauseFor(LEASE_MS * random.between(1.2, 2)),
    "PostgreSQL crash"() {
      databaseIsBack = databaseIsBack
        .then(postgres.crash)
        .then(() => sleep(DATABASE_DOWNTIME_MS))
        .then(postgres.restart);
      return databaseIsBack;
    },
    "failover that loses commits"() {
      databaseIsBack = failovers.failOver(databaseIsBack);
      return databaseIsBack;
    },
    // Only Stripe's clock moves, so that the servers still resend what was in flight. Not during a
    // failover's lag, which would then seem to last a day.
    "Stripe forgets its keys": () =>
      databaseIsBack.then(() => shop.simulator.advanceClock(PAST_KEY_LIFETIME_MS)),
  };

  const listDeaths = () =>
    [...undisturbed]
      .filter((server) => server.hasEnded())
      .map((server) => `Its log ends: ${server.logs().slice(-1_000)}`);

  return { faults, listDeaths };
}
