import { getStreamAsArrayBuffer, MaxBufferError } from "get-stream";
import { Refusal } from "./refusal";

/** Stops reading at the limit. Next has none of its own. */
export async function readBody(request: Request, maxKilobytes: number): Promise<string> {
  if (!request.body) return "";
  try {
    const bytes = await getStreamAsArrayBuffer(request.body, { maxBuffer: maxKilobytes * 1000 });
    return Buffer.from(bytes).toString();
  } catch (error) {
    throw error instanceof MaxBufferError
      ? new Refusal("PAYLOAD_TOO_LARGE", `The request body is over ${maxKilobytes} kB.`, {
          reason: "body_too_large",
        })
      : new Refusal("BAD_REQUEST", "The request body was cut off.", { reason: "body_cut_off" });
  }
}
