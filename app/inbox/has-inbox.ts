import type { Config } from "@/server/config";

/** The inbox shows anyone every mail, password resets included, so only the demo has one. */
export const hasInbox = ({ isDemo, mail }: Config) => isDemo && mail.transport === "inbox";
