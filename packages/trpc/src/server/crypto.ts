import { createCipheriv, createDecipheriv, hash, hkdfSync, randomBytes } from "node:crypto";
import { stringify } from "safe-stable-stringify";

/** The order of an object's properties makes no difference. */
export const fingerprintOf = (path: string, input: unknown) =>
  hash("sha256", `${path}\n${stringify(input)}`, "base64url");

/**
 * An id is stored as it is, so that it can be joined on. Other text is hashed, since it may be too
 * long for an index, or hold a NUL. It is hashed as UTF-16, because UTF-8 makes all lone surrogates
 * the same, and marked with a character that no unhashed scope has.
 */
export const storedScopeOf = (scope: string) =>
  /^[\w.:@/|+=-]{1,128}$/.test(scope)
    ? scope
    : `#${hash("sha256", Buffer.from(scope, "utf16le"), "base64url")}`;

export interface RowKey {
  /** From `storedScopeOf`. */
  scope: string;
  key: string;
}

/** Unique, since a key has no slash. */
export const nameOf = ({ scope, key }: RowKey) => `${scope}/${key}`;

const ALGORITHM = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** The scope and key are authenticated too, so an answer copied to another row is unreadable. */
export function createCipher(secret: string, fallbackSecrets: string[]) {
  const currentKey = deriveKey(secret);
  const knownKeys = [currentKey, ...fallbackSecrets.map(deriveKey)];

  return {
    encrypt(row: RowKey, text: string): string {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(ALGORITHM, currentKey.bytes, nonce);
      cipher.setAAD(Buffer.from(nameOf(row)));
      const parts = [nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()];
      return currentKey.label + Buffer.concat(parts).toString("base64");
    },

    decrypt(row: RowKey, encrypted: string): string {
      const key = knownKeys.find(({ label }) => encrypted.startsWith(label));
      if (!key) throw new Error("A stored answer needs an earlier secret, as a fallback secret.");
      const bytes = Buffer.from(encrypted.slice(key.label.length), "base64");
      const decipher = createDecipheriv(ALGORITHM, key.bytes, bytes.subarray(0, NONCE_BYTES));
      decipher.setAAD(Buffer.from(nameOf(row)));
      decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
      const text = decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
      return Buffer.concat([text, decipher.final()]).toString();
    },
  };
}

/** The label starts each encrypted answer, and tells which secret decrypts it. */
function deriveKey(secret: string) {
  const derived = Buffer.from(hkdfSync("sha256", secret, "", "payonce.answers", 32 + 6));
  return { bytes: derived.subarray(0, 32), label: derived.subarray(32).toString("base64") };
}
