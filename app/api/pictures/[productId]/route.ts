import { servePicture } from "@/server/admin/pictures";
import { plainError } from "@/server/http";
import { getServices } from "@/server/services";

export async function GET(request: Request, context: { params: Promise<{ productId: string }> }) {
  const { db, log } = await getServices();
  const { productId } = await context.params;
  return servePicture(db, request, productId).catch((error) => plainError(log, error));
}
