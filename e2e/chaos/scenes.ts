import { namesOf } from "./random";
import type { Stage, Workload } from "./workload";

const TURNS_PER_SCENE = 6;
const MAX_ENCORES = 10;

export interface Scene<Props> {
  share: number;
  /** Calls `count` only if the scene came into play, as it may find nothing to act on. */
  play(props: Props, count: () => void): Promise<unknown>;
}

interface Programme<Props> {
  group: string;
  /** Which of each six turns is this workload's. */
  offset: number;
  scenes: Record<string, Scene<Props>>;
  propsFor(description: string): Props;
}

/** Plays a scene on one turn in six, and at the end any that has yet to come into play. */
export function playScenes<Props>(
  { tally, random }: Stage,
  { group, offset, scenes, propsFor }: Programme<Props>,
): Required<Pick<Workload, "act" | "finish">> {
  const count = tally.declare(group, namesOf(scenes));
  const shares = Object.entries(scenes).map(([name, { share }]) => [name, share] as const);
  const draw = random.fork("scenes").deck(Object.fromEntries(shares));
  const unplayed = new Set(namesOf(scenes));
  let played = 0;

  async function play(name: string): Promise<void> {
    await scenes[name]?.play(propsFor(`${group} ${played++}: ${name}`), () => {
      count(name);
      unplayed.delete(name);
    });
  }

  return {
    async act(turn) {
      if (turn % TURNS_PER_SCENE === offset) await play(draw());
    },
    async finish() {
      for (let encores = 0; encores < MAX_ENCORES; encores++)
        await Promise.all([...unplayed].map(play));
    },
  };
}
