import { availableParallelism } from "node:os";
import { hashPassword, verifyPassword } from "better-auth/crypto";
import PQueue from "p-queue";

// A hash takes 32 MB and one of Node's four threads, which also check every session's signature.
const hashes = new PQueue({ concurrency: availableParallelism() > 2 ? 2 : 1 });

/** better-auth's own hashing, with a core and half of the threads left for everyone else. */
export const queuedHashing = {
  hash: (password: string) => hashes.add(() => hashPassword(password)),
  verify: (given: { hash: string; password: string }) => hashes.add(() => verifyPassword(given)),
};
