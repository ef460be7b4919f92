import { serveReconcilerPass } from "@/server/jobs/cron";
import { route } from "@/server/serve";

export const maxDuration = 60;

const handle = route(serveReconcilerPass);

// Vercel's cron sends GET.
export { handle as GET, handle as POST };
