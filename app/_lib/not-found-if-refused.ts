import { notFound } from "next/navigation";

const REFUSALS = ["BAD_REQUEST", "NOT_FOUND", "UNAUTHORIZED"];

/** For pages whose address names something: malformed, missing and someone else's look alike. */
export function notFoundIfRefused(error: { code?: string }): never {
  if (REFUSALS.includes(error.code ?? "")) notFound();
  throw error;
}
