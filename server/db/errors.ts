const UNAVAILABLE_CODES = [
  // Network errors, and the driver's own codes for them.
  /^(ECONN.*|EPIPE|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|E.*UNREACH|CONNECT.*|QUE(UE|RY)_TIMEOUT)$/,
  // Connection failure, no resources, and shutdown or start-up.
  /^(08|53|57P)/,
  // Idle transaction ended, lock wait ended, deadlock, and a primary that has become a standby.
  /^(25P03|55P03|40P01|25006)$/,
];

function hasCode(error: unknown, codes: RegExp[]): boolean {
  if (!(error instanceof Error)) return false;
  const code = "code" in error ? String(error.code) : "";
  return codes.some((it) => it.test(code)) || hasCode(error.cause, codes);
}

/** True when the database could not do the work just now, and a later try may succeed. */
export const isDatabaseUnavailable = (error: unknown) => hasCode(error, UNAVAILABLE_CODES);
