import type { Route } from "../api/routes";
import { covers, type Target } from "./target";

export type HoldPoint = "before" | "during" | "after";
export type HoldOptions = { on: Target; at: HoldPoint };
export type Hold = { reached: Promise<void>; release(): void };

type Armed = HoldOptions & { park(): Promise<void> };

/** Lets a test stop one request at an exact point, instead of racing it with a sleep. */
export class Holds {
  private readonly armed = new Set<Armed>();

  add(options: HoldOptions): Hold {
    const reached = signal();
    const released = signal();
    const armed = {
      ...options,
      park() {
        reached.fire();
        return released.promise;
      },
    };
    this.armed.add(armed);
    const release = () => {
      this.armed.delete(armed);
      released.fire();
    };
    return { reached: reached.promise, release };
  }

  async pass(route: Route, point: HoldPoint): Promise<void> {
    for (const hold of this.armed) {
      if (hold.at !== point || !covers(hold.on, route)) continue;
      this.armed.delete(hold);
      return hold.park();
    }
  }
}

function signal() {
  let fire = () => {};
  const promise = new Promise<void>((resolve) => {
    fire = resolve;
  });
  return { promise, fire };
}
