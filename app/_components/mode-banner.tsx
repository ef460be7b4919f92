import { getServices } from "@/server/services";

export async function ModeBanner() {
  const { mode, databaseUrl } = (await getServices()).config;
  if (mode === "live") return null;
  return (
    <aside aria-label="Shop mode" className="bg-ink px-4 py-2 text-center text-xs text-white/90">
      {mode === "simulated" ? "Payments are simulated." : "Stripe is in test mode."} No real card is
      charged.
      {databaseUrl === undefined && (
        <>
          {" "}
          Data is kept in <code>.data/</code>.
        </>
      )}
    </aside>
  );
}
