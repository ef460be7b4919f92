import type { Config } from "../config";
import { originOf } from "../http";
import { Refusal } from "../refusal";

/** Stricter than tRPC's check: only browsers use these routes, and they always name their Origin. */
export function requireOwnOrigin(config: Config, headers: Headers): void {
  if (headers.get("origin") === originOf(config, headers)) return;
  throw new Refusal("FORBIDDEN", "Only the shop's own pages can do this.", {
    reason: "foreign_origin",
  });
}
