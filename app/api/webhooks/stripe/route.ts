import { route } from "@/server/serve";

export const POST = route((services, request) => services.events.receiveWebhook(request));
