import type { Endpoint } from "../api/routes";

/** Admits at most `perSecond` requests to each endpoint in any second of real time. */
export class RateLimiter {
  private readonly admittedAtMs = new Map<Endpoint, number[]>();

  constructor(private readonly perSecond: number | null) {}

  admit(endpoint: Endpoint): boolean {
    if (this.perSecond === null) return true;
    const now = performance.now();
    const recent = this.admittedAtMs.get(endpoint) ?? [];
    this.admittedAtMs.set(endpoint, recent);
    while ((recent[0] ?? now) <= now - 1000) recent.shift();
    if (recent.length >= this.perSecond) return false;
    recent.push(now);
    return true;
  }
}
