import { serveDemoStaff } from "@/server/admin/demo-staff";
import { route } from "@/server/serve";

export const POST = route(serveDemoStaff);
