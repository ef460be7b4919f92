import { serveReturn } from "@/server/payments/bank-return";
import { route } from "@/server/services";

export const GET = route(serveReturn);
