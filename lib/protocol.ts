import { DEFAULT_TIMINGS } from "@payonce/trpc/attempt";

// What the browser and the server must agree on.

/** How long after the click a payment is still driven forward. Later, it is canceled. */
export const RESEND_WINDOW_MS = DEFAULT_TIMINGS.resendWindowMs;

/** The shop's tRPC has no transformer, so a `Date` travels, and is stored, as its JSON string. */
export const plainJson = {
  serialize: (value: unknown) => value,
  deserialize: (value: unknown) => value,
};

export const MAX_QUANTITY = 999;

/**
 * An answer with such a `status` can still change. The server does not store it, and
 * the browser keeps its key.
 */
export const UNFINISHED_STATUSES: readonly unknown[] = ["pending", "requires_action"];

export function isFinalAnswer(answer: unknown): boolean {
  const status = (answer as { status?: unknown } | null | undefined)?.status;
  return !UNFINISHED_STATUSES.includes(status);
}

/** Room for the longest key or email address, with spaces around it. */
export const MAX_SEARCH_LENGTH = 300;

export const PASSWORD_LENGTH = { min: 8, minForStaff: 15, max: 128 };

/** How people name an order. Staff can search by it. */
export const orderNumber = (orderId: string) => orderId.slice(0, 8).toUpperCase();

/**
 * Names who began an attempt, by URI-encoded email or by customer id. Keys belong to a customer, so
 * under another a resend would be a new operation, and an abandon would call a finished one failed.
 */
export const ACCOUNT_HEADER = "payonce-account";

export const MAX_PICTURE_MEGABYTES = 10;
export const PICTURE_TYPES = ["jpeg", "png", "webp", "avif", "gif"].map((it) => `image/${it}`);
export const PICTURE_FORMATS = "JPEG, PNG, WebP, AVIF or GIF";
