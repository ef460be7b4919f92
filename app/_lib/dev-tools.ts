import { headers } from "next/headers";
import { isFromOwnMachine } from "@/server/auth/own-machine";
import type { Config } from "@/server/runtime/config";
import { getServices } from "@/server/services";

/** Links to the simulator page, under `next dev` at localhost. */
export async function loadReminders() {
  // A constant in a production build, which keeps their code out of it.
  if (process.env.NODE_ENV === "development") {
    const { lab } = await getServices();
    if (!lab || !isFromOwnMachine(await headers())) return undefined;
    return (await import("@/app/simulator/reminders")).remindersOf(lab);
  }
}

/** The inbox shows every mail, password resets included, so only the demo's own machine has one. */
export const hasInbox = async ({ isDemo, mail }: Config) =>
  isDemo && mail.transport === "inbox" && isFromOwnMachine(await headers());
