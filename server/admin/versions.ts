import { isDeepStrictEqual } from "node:util";
import { preconditionFailed } from "../refusal";

export interface Resendable {
  /** The reply to this very edit was lost, so finding it already saved is a success. */
  isResend?: boolean;
}

/** Whether the row is exactly what this edit would have made of it. */
export function isSavedAs(current: object | undefined, edit: { version: number }): boolean {
  return isDeepStrictEqual(current, { ...current, ...edit, version: edit.version + 1 });
}

/**
 * An edit names the version that it started from, 0 for a new thing. So two staff cannot overwrite
 * each other unknowingly, and a repeated request changes nothing.
 */
export function checkVersion(
  current: { version: number } | undefined,
  editedVersion: number,
): void {
  if ((current?.version ?? 0) === editedVersion) return;
  throw editedVersion === 0
    ? preconditionFailed("exists", "That already exists. Reload to see it.")
    : preconditionFailed(
        "edited_meanwhile",
        "This has been saved since you opened it. Reload to see how it stands.",
      );
}
