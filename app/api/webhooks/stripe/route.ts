import { route } from "@/server/services";

export const POST = route((services, request) => services.events.receiveWebhook(request));
