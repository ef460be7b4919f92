/** Its scope is a customer's id. A foreign key would lock that customer's row on every claim. */
export { idempotencyKeys } from "@payonce/trpc";
