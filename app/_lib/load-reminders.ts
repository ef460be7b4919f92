import { headers } from "next/headers";
import { isFromOwnMachine } from "@/server/auth/own-machine";
import { getServices } from "@/server/services";

/** The ways to the simulator page, for whoever can open it. */
export async function loadReminders() {
  // A constant in a production build, which keeps their code out of it.
  if (process.env.NODE_ENV === "development") {
    const { lab } = await getServices();
    if (!lab || !isFromOwnMachine(await headers())) return undefined;
    return (await import("@/app/simulator/reminders")).remindersOf(lab);
  }
}
