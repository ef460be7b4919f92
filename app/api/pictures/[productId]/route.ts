import { servePicture } from "@/server/catalog/pictures";
import { plainError } from "@/server/runtime/http";
import { getServices } from "@/server/services";

export async function GET(request: Request, context: { params: Promise<{ productId: string }> }) {
  const { db, log } = await getServices();
  const { productId } = await context.params;
  return servePicture(db, request, productId).catch((error) => plainError(log, error));
}
