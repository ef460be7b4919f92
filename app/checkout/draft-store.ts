import type { FieldTexts } from "./draft";

// Storage that is blocked, full or corrupt counts as empty: a draft is only a convenience.

const NAME = "payonce:checkout-draft";

/** A draft belongs to one cart, so a cart that was paid in another tab leaves nothing to the next. */
export function loadDraft(cartId: string | null, accountEmail: string): FieldTexts {
  try {
    const stored = JSON.parse(sessionStorage.getItem(NAME) ?? "{}");
    if (stored.cartId !== cartId) return {};
    // Whoever has signed in since expects the receipt at their account's address.
    if (stored.accountEmail !== accountEmail) delete stored.typed.email;
    return Object.fromEntries(
      Object.entries(stored.typed).filter(([, text]) => typeof text === "string"),
    );
  } catch {
    return {};
  }
}

export function saveDraft(cartId: string, accountEmail: string, typed: FieldTexts): void {
  try {
    sessionStorage.setItem(NAME, JSON.stringify({ cartId, accountEmail, typed }));
  } catch {
    // The page still has it in memory.
  }
}

export function forgetDraft(): void {
  try {
    sessionStorage.removeItem(NAME);
  } catch {
    // Then nothing was stored either.
  }
}
