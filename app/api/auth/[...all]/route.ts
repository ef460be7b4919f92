import { serveAuth } from "@/server/auth/http";
import { route } from "@/server/services";

const handle = route(serveAuth);

export { handle as GET, handle as POST };
