import { requireRole } from "@/server/auth/customers";
import { exportCsv } from "@/server/books/exports";
import { plainError } from "@/server/runtime/http";
import { getServices } from "@/server/services";

export async function GET(request: Request, context: { params: Promise<{ file: string }> }) {
  const services = await getServices();
  try {
    requireRole(await services.visitorOf(request.headers).findCustomer(), "staff");
    const { file } = await context.params;
    return await exportCsv(services, file, new URL(request.url).searchParams);
  } catch (error) {
    return plainError(services.log, error);
  }
}
