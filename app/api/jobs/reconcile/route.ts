import { serveReconcilerPass } from "@/server/jobs/reconciler";
import { route } from "@/server/services";

export const maxDuration = 60;

const handle = route(serveReconcilerPass);

// Vercel's cron sends GET.
export { handle as GET, handle as POST };
