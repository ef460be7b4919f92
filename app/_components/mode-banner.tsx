import { headers } from "next/headers";
import { hasInbox, loadReminders } from "@/app/_lib/dev-tools";
import { isFromOwnMachine } from "@/server/auth/own-machine";
import { getServices } from "@/server/services";
import { Link } from "./link";

const ACTION = "py-1 font-semibold text-white underline underline-offset-4 outline-white";

export async function ModeBanner() {
  const { config } = await getServices();
  const { mode, databaseUrl, isDemo } = config;
  if (mode === "live") return null;
  const hasTools = isDemo && isFromOwnMachine(await headers());
  const reminders = await loadReminders();
  return (
    <aside
      aria-label="Shop mode"
      className="flex flex-wrap items-center justify-center gap-x-4 bg-ink px-4 py-1 text-center text-xs text-white/90"
    >
      <p className="py-1">
        {mode === "simulated" ? "Payments are simulated." : "Stripe is in test mode."} No real card
        is charged.
        {databaseUrl === undefined && (
          <>
            {" "}
            Data is kept in <code>.data/</code>.
          </>
        )}
      </p>
      {isDemo && !hasTools && (
        <p className="py-1">The console opens at localhost, on the machine that runs the shop.</p>
      )}
      {hasTools && (
        <div className="flex gap-4">
          <form method="post" action="/api/demo/staff">
            <button type="submit" className={ACTION}>
              Open the console
            </button>
          </form>
          {(await hasInbox(config)) && (
            <Link href="/inbox" className={ACTION}>
              Inbox
            </Link>
          )}
          {reminders?.bannerLink(ACTION)}
        </div>
      )}
    </aside>
  );
}
