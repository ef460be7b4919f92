import sharp from "sharp";
import { MAX_PICTURE_MEGABYTES, PICTURE_FORMATS } from "@/lib/protocol";
import { requireRole } from "../auth/customers";
import type { AuthDependencies } from "../auth/sign-in";
import { Refusal } from "../refusal";
import { plainError, readBytes, requireOwnOrigin } from "../runtime/http";
import { requireAnyProduct } from "./pictures";
import { productPictures } from "./schema";

/** The body is the file itself, and is not read until the sender is known. Safe to repeat. */
export async function uploadPicture(
  { config, db, log, visitorOf }: AuthDependencies,
  request: Request,
  productId: string,
): Promise<Response> {
  try {
    requireOwnOrigin(config, request.headers, { browsersOnly: true });
    requireRole(await visitorOf(request.headers).findCustomer(), "staff");
    await requireAnyProduct(db, productId);
    const bytes = await encodePicture(await readBytes(request, MAX_PICTURE_MEGABYTES * 1000));
    const picture = { contentType: "image/webp", base64: bytes.toString("base64") };
    await db
      .insert(productPictures)
      .values({ productId, ...picture })
      .onConflictDoUpdate({ target: productPictures.productId, set: picture });
    return new Response(null, { status: 204 });
  } catch (error) {
    return plainError(log, error);
  }
}

/** Above a phone's 50. A small file can unpack into far more memory than the server has. */
const MAX_MEGAPIXELS = 64;
const MAX_SIDE_PIXELS = 1_200;

/** How each format starts. Nothing else reaches `sharp`, which would also run an SVG's drawing. */
const SIGNATURES = /^(\xff\xd8\xff|\x89PNG|GIF8|RIFF....WEBP|\0\0\0.ftypavi[fs])/s;

/** Upright, small, and with none of the upload's own bytes, such as where a photo was taken. */
async function encodePicture(upload: Buffer): Promise<Buffer> {
  if (!SIGNATURES.test(upload.toString("latin1", 0, 12))) {
    throw new Refusal("UNSUPPORTED_MEDIA_TYPE", `Choose a ${PICTURE_FORMATS} picture.`, {
      reason: "not_a_picture",
    });
  }
  try {
    // By default a mere warning fails it, and some phones' photos always cause one.
    return await sharp(upload, { limitInputPixels: MAX_MEGAPIXELS * 1e6, failOn: "error" })
      .autoOrient()
      .resize(MAX_SIDE_PIXELS, MAX_SIDE_PIXELS, { fit: "inside", withoutEnlargement: true })
      .webp()
      .toBuffer();
  } catch (error) {
    throw String(error).includes("pixel limit")
      ? new Refusal("PAYLOAD_TOO_LARGE", `That picture is over ${MAX_MEGAPIXELS} megapixels.`, {
          reason: "too_many_pixels",
        })
      : new Refusal("BAD_REQUEST", "That picture is damaged, and cannot be read.", {
          reason: "damaged_picture",
        });
  }
}
