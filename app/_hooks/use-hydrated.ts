import { useSyncExternalStore } from "react";

const subscribe = () => () => {};

/** False in the server's HTML, where a button that looks usable would swallow its click. */
export function useHydrated(): boolean {
  return useSyncExternalStore(
    subscribe,
    () => true,
    () => false,
  );
}
