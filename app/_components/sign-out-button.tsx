"use client";

import { useState } from "react";
import { useHydrated } from "@/app/_hooks/use-hydrated";
import { forgetDraft } from "@/app/checkout/draft-store";

export function SignOutButton({ className }: { className: string }) {
  const [hasFailed, setHasFailed] = useState(false);

  async function signOut() {
    // Loaded at the click, since this button is on every page.
    const auth = await import("@/app/_lib/auth-client").catch(() => null);
    if (!auth || (await auth.settle(auth.authClient.signOut())).problem) return setHasFailed(true);
    forgetDraft();
    // A whole new page, so that no cache keeps anything of the account.
    location.replace("/");
  }

  return (
    <button type="button" disabled={!useHydrated()} onClick={signOut} className={className}>
      <span aria-live="polite">{hasFailed ? "Still signed in. Try again" : "Sign out"}</span>
    </button>
  );
}
