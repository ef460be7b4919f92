import { MAX_PICTURE_MEGABYTES } from "@/lib/pictures";
import type { Parsed } from "../_form/typed";

/** Enough for the largest picture on a slow uplink. */
const TIMEOUT_MS = 120_000;
const TOO_LARGE = `Choose a picture of at most ${MAX_PICTURE_MEGABYTES} MB.`;

export const checkPicture = (file: File | null): Parsed<File | null> =>
  file && file.size > MAX_PICTURE_MEGABYTES * 1e6 ? { error: TOO_LARGE } : { value: file };

/** A refusal is thrown in the shape of a procedure's, which forms know how to show. */
export async function sendPicture(productId: string, file: File): Promise<void> {
  const url = `/api/admin/pictures/${encodeURIComponent(productId)}`;
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(url, { method: "PUT", body: file, signal });
  if (response.status === 204) return;
  // A proxy with a lower limit answers with a page of its own.
  const { message, reason } =
    response.status === 413
      ? await response.json().catch(() => ({ message: "It is too large.", reason: "proxy" }))
      : await response.json();
  const fieldErrors = { picture: `The product is saved, but not this picture. ${message}` };
  const data = { code: reason, httpStatus: response.status, fieldErrors };
  throw Object.assign(new Error(message), { data });
}
