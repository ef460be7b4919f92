import sharp from "sharp";
import { PICTURE_FORMATS } from "@/lib/pictures";
import { Refusal } from "../refusal";

/** Above a phone's 50. A small file can unpack into far more memory than the server has. */
const MAX_MEGAPIXELS = 64;
const MAX_SIDE_PIXELS = 1_200;

/** How each format starts. Nothing else reaches `sharp`, which would also run an SVG's drawing. */
const SIGNATURES = /^(\xff\xd8\xff|\x89PNG|GIF8|RIFF....WEBP|\0\0\0.ftypavi[fs])/s;

/** Upright, small, and with none of the upload's own bytes, such as where a photo was taken. */
export async function encodePicture(upload: Buffer): Promise<Buffer> {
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
