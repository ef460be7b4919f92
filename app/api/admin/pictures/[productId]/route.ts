import { uploadPicture } from "@/server/catalog/picture-upload";
import { getServices } from "@/server/services";

export async function PUT(request: Request, context: { params: Promise<{ productId: string }> }) {
  return uploadPicture(await getServices(), request, (await context.params).productId);
}
