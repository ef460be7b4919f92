import { headers } from "next/headers";
import { isFromOwnMachine } from "@/server/auth/own-machine";
import type { Config } from "@/server/runtime/config";

/** The inbox shows every mail, password resets included, so only the demo's own machine has one. */
export const hasInbox = async ({ isDemo, mail }: Config) =>
  isDemo && mail.transport === "inbox" && isFromOwnMachine(await headers());
