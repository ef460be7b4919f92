import { serveDemoStaff } from "@/server/auth/demo-staff";
import { route } from "@/server/services";

export const POST = route(serveDemoStaff);
