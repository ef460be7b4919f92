import { preconditionFailed } from "../refusal";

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
