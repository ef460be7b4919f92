import { setFlagsFromString } from "node:v8";

/** Two settings of V8's garbage collector, which suit a server whose objects die with a request. */
export function tuneHeap(): void {
  // On a machine with memory to spare, V8 lets garbage grow to three times the live data.
  setFlagsFromString("--heap-growing-percent=40");
  // Until postgres.js is optimized, its batches outlive a minor collection. V8 would conclude that
  // queries are long-lived, and allocate them in the old generation for the life of the process.
  setFlagsFromString("--no-allocation-site-pretenuring");
}
