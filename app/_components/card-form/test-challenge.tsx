import type { ChallengeEnd } from "@payonce/trpc/attempt";
import { DEFAULT_TIMINGS } from "@payonce/trpc/attempt";
import { useEffect, useId, useRef, useState } from "react";
import { Icon } from "@/app/_components/icon";
import { useMoney } from "@/app/_hooks/use-shop";
import type { CardFormProps } from "./card-form";
import { postToSimulator } from "./simulator-api";

export interface Challenge {
  clientSecret: string;
  onEnd(end: ChallengeEnd): void;
}

/** Stands in for the page that a bank shows during 3-D Secure. */
export function TestChallenge({
  settings,
  amount,
  currency,
  clientSecret,
  onEnd,
}: CardFormProps<"test"> & Challenge) {
  const money = useMoney();
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const [isSending, setIsSending] = useState(false);
  useEffect(() => dialog.current?.showModal(), []);

  async function answer(result: "pass" | "fail") {
    setIsSending(true);
    const signal = AbortSignal.timeout(DEFAULT_TIMINGS.tryTimeoutMs);
    const form = { client_secret: clientSecret, result };
    // Whether the answer arrived is for the server to find out. If not, the challenge reopens.
    await postToSimulator(settings, "/v1/3ds/complete", form, signal).catch(() => {});
    onEnd("finished");
  }

  return (
    <dialog
      ref={dialog}
      aria-labelledby={`${id}-title`}
      aria-describedby={`${id}-detail`}
      onClose={() => onEnd("canceled")}
      className="panel m-auto w-[min(24rem,100%-2rem)] p-6 text-center text-ink shadow-xl backdrop:bg-ink/50"
    >
      <Icon name="lock" className="mx-auto size-12 rounded-full bg-brand-soft p-3 text-brand" />
      <h2 id={`${id}-title`} className="mt-4 text-lg font-semibold">
        Confirm with your bank
      </h2>
      <p id={`${id}-detail`} className="mt-2 text-sm text-muted">
        This is a simulated 3-D Secure check of your {money(amount, currency)} payment. Choose how
        it ends.
      </p>
      <fieldset disabled={isSending} className="mt-6 grid gap-2">
        <button type="button" onClick={() => answer("pass")} className="button">
          Pass the check
        </button>
        <button type="button" onClick={() => answer("fail")} className="button-quiet">
          Fail the check
        </button>
        <button type="button" onClick={() => onEnd("canceled")} className="link h-11 text-sm">
          Cancel and use another card
        </button>
      </fieldset>
    </dialog>
  );
}
