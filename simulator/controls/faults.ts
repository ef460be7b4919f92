import type { Route } from "../api/routes";
import type { LoggedRequest } from "./request-log";
import { covers, type Target } from "./target";

const EFFECTS = [
  "drop_request",
  "drop_reply",
  "rate_limit",
  "lock_timeout",
  "key_in_use",
  "unauthorized",
  "bad_parameter",
  "unavailable",
  "html_502",
  "stored_500",
  "stored_500_after_work",
  "stored_500_late_work",
] as const;

export type Effect = (typeof EFFECTS)[number];

export type Fault = {
  on: Target;
  effect: Effect;
  /** How many requests it hits: 1 by default, and may be Infinity. */
  times?: number;
  when?: (request: LoggedRequest) => boolean;
  /** For "stored_500_late_work". 200 by default. */
  lateByMs?: number;
};

export class Faults {
  private readonly armed = new Set<Fault & { times: number }>();
  private readonly injected: Record<string, number> = {};

  add(fault: Fault): () => void {
    // A misspelt effect in an untyped test would otherwise count as injected and do nothing.
    if (!EFFECTS.includes(fault.effect)) throw new TypeError(`Unknown effect: ${fault.effect}`);
    const armed = { ...fault, times: fault.times ?? 1 };
    if (armed.times > 0) this.armed.add(armed);
    return () => void this.armed.delete(armed);
  }

  clear(): void {
    this.armed.clear();
  }

  /** Uses up the first fault that matches and that can have its effect on this request. */
  take(route: Route, request: LoggedRequest, willRun: boolean): Fault | undefined {
    for (const fault of this.armed) {
      if (!covers(fault.on, route)) continue;
      if (isStored500(fault.effect) && !willRun) continue;
      if (fault.effect === "key_in_use" && request.idempotencyKey === null) continue;
      if (fault.when && !fault.when(request)) continue;
      fault.times -= 1;
      if (fault.times <= 0) this.armed.delete(fault);
      this.count(fault.effect);
      return fault;
    }
    return undefined;
  }

  count(name: string): void {
    this.injected[name] = (this.injected[name] ?? 0) + 1;
  }

  counts(): Record<string, number> {
    return { ...this.injected };
  }
}

export function isStored500(effect: Effect | undefined): boolean {
  return effect?.startsWith("stored_500") ?? false;
}
