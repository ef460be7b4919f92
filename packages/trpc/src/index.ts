export type { Transformer } from "./protocol.ts";
export { IdempotencyError, keyReused } from "./server/errors.ts";
export {
  createIdempotency,
  createIdempotentProcedure,
  idempotencyKeySchema,
} from "./server/procedure.ts";
export { createKeyStore } from "./server/store.ts";
export { idempotencyKeys } from "./server/table.ts";
export type {
  Fence,
  KeyedContext,
  KeyedRequest,
  KeyStore,
  KeyStoreOptions,
  ProcedureOptions,
} from "./server/types.ts";
