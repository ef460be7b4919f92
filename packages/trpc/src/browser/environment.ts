import { v4 as randomUuid } from "uuid";
import { DEFAULT_TIMINGS } from "./retry-policy.ts";
import { systemClock } from "./waiting.ts";

function onWake(listener: () => void): () => void {
  const onVisibilityChange = () => {
    if (document.visibilityState === "visible") listener();
  };
  window.addEventListener("online", listener);
  document.addEventListener("visibilitychange", onVisibilityChange);
  return () => {
    window.removeEventListener("online", listener);
    document.removeEventListener("visibilitychange", onVisibilityChange);
  };
}

export const browserEnvironment = {
  clock: systemClock,
  timings: DEFAULT_TIMINGS,
  random: Math.random,
  // Not crypto.randomUUID, which is missing over plain http, as on a phone against `next dev`.
  newKey: () => randomUuid(),
  onWake,
};
