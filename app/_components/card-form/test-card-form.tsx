import { InputError } from "@payonce/trpc/attempt";
import { useEffect, useRef, useState } from "react";
import { Field } from "@/app/_components/field";
import { useHydrated } from "@/app/_hooks/use-browser";
import { type CardField, parseCard, TEST_CARDS } from "@/lib/test-card";
import type { CardFormProps } from "./card-form";
import { postToSimulator } from "./simulator-api";
import { type Challenge, TestChallenge } from "./test-challenge";

const FIELD_OF_PARAM: [RegExp, CardField][] = [
  [/exp_/, "expiry"],
  [/cvc/, "cvc"],
];

export default function TestCardForm(props: CardFormProps<"test">) {
  const { inputs, errors, clearErrors, challenge } = useTestCardReader(props);

  function fill(number: string) {
    const values = { number, expiry: `12 / ${(new Date().getFullYear() + 3) % 100}`, cvc: "123" };
    for (const field of ["number", "expiry", "cvc"] as const) {
      const input = inputs.current[field];
      if (input) input.value = values[field];
    }
    clearErrors();
  }

  // The inputs have no names, so no form can carry them to the shop's server. Autofill is off
  // because a real card does not belong here.
  const shared = (field: CardField) => ({
    ref(input: HTMLInputElement | null) {
      inputs.current[field] = input;
    },
    inputMode: "numeric" as const,
    autoComplete: "off",
    readOnly: props.isLocked,
    error: errors[field],
    onInput: clearErrors,
  });

  return (
    <div className="grid gap-4">
      <Field label="Card number" placeholder="1234 1234 1234 1234" {...shared("number")} />
      <div className="grid grid-cols-2 gap-4">
        <Field label="Expiry date" placeholder="MM / YY" {...shared("expiry")} />
        <Field label="Security code" placeholder="CVC" {...shared("cvc")} />
      </div>
      <QuickPicks isLocked={props.isLocked} onPick={fill} />
      {challenge && <TestChallenge {...props} {...challenge} />}
    </div>
  );
}

function QuickPicks({ isLocked, onPick }: { isLocked: boolean; onPick(number: string): void }) {
  const isHydrated = useHydrated();
  return (
    <fieldset disabled={isLocked || !isHydrated} className="disabled:opacity-60">
      <legend className="mb-2 text-xs text-muted">Fill in a test card</legend>
      <div className="grid grid-cols-2 gap-2 sm:grid-cols-4">
        {TEST_CARDS.map(({ label, number }) => (
          <button
            key={number}
            type="button"
            onClick={() => onPick(number)}
            className="h-9 rounded-lg border border-line bg-paper text-xs font-medium enabled:hover:border-edge"
          >
            {label}
          </button>
        ))}
      </div>
    </fieldset>
  );
}

function useTestCardReader({ settings, onReady }: CardFormProps<"test">) {
  const inputs = useRef<Partial<Record<CardField, HTMLInputElement | null>>>({});
  const [errors, setErrors] = useState<Partial<Record<CardField, string>>>({});
  const [challenge, setChallenge] = useState<Challenge | null>(null);

  useEffect(() => {
    function refuse(field: CardField, message: string): never {
      setErrors({ [field]: message });
      throw new InputError("Check your card details.");
    }
    function readCard() {
      const text = (field: CardField) => inputs.current[field]?.value ?? "";
      const parsed = parseCard({
        number: text("number"),
        expiry: text("expiry"),
        cvc: text("cvc"),
      });
      return "card" in parsed ? parsed.card : refuse(parsed.field, parsed.message);
    }

    onReady({
      collect: async () => setErrors({}),
      async tokenize(signal, email) {
        const form: Record<string, string> = { "payment_method_data[type]": "card" };
        if (email) form["payment_method_data[billing_details][email]"] = email;
        for (const [name, value] of Object.entries(readCard())) {
          form[`payment_method_data[card][${name}]`] = value;
        }
        const { id, error } = await postToSimulator(
          settings,
          "/v1/confirmation_tokens",
          form,
          signal,
        );
        if (id) return id;
        if (!error?.param) throw new Error(error?.message);
        const field = FIELD_OF_PARAM.find(([pattern]) => pattern.test(error.param ?? ""))?.[1];
        return refuse(field ?? "number", error.message);
      },
      handleChallenge: (clientSecret, signal) =>
        new Promise((resolve) => {
          signal.addEventListener("abort", () => setChallenge(null), { once: true });
          setChallenge({
            clientSecret,
            onEnd(end) {
              setChallenge(null);
              resolve(end);
            },
          });
        }),
    });
    return () => onReady(null);
  }, [settings, onReady]);

  return { inputs, errors, challenge, clearErrors: () => setErrors({}) };
}
