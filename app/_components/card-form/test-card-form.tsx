import { InputError } from "@payonce/trpc/attempt";
import dynamic from "next/dynamic";
import { useEffect, useRef, useState } from "react";
import { Field } from "@/app/_components/field";
import { useHydrated } from "@/app/_hooks/use-browser";
import { useShop } from "@/app/_hooks/use-shop";
import { SAVED_USAGE } from "@/lib/payment-methods";
import type { CardFormProps } from "./card-form";
import { postToSimulator } from "./simulator-api";
import { type Challenge, TestChallenge } from "./test-challenge";
import { CARD_ENTRY, type TestEntry, type Typed } from "./test-entry";

// A shop that takes only cards never downloads it.
const TestMethodChooser = dynamic(() => import("./test-method-chooser"));

export default function TestCardForm(props: CardFormProps<"test">) {
  const { methods, isLocked, onMethod } = props;
  const shop = useShop();
  const [entry, setEntry] = useState(CARD_ENTRY);
  const { inputs, errors, clearErrors, challenge } = useTestReader(props, entry);
  useEffect(() => onMethod(entry.method), [entry, onMethod]);

  function fill(values: Typed) {
    for (const [name, value] of Object.entries(values)) {
      const input = inputs.current[name];
      if (input) input.value = value;
    }
    clearErrors();
  }

  // The inputs have no names, so no form can carry them to the shop's server. Autofill is off
  // because a real card or account does not belong here.
  const fields = entry.fields.map(({ name, label, placeholder, isNumeric, isHalf }) => (
    <div key={name} className={isHalf ? undefined : "col-span-2"}>
      <Field
        ref={(input) => {
          inputs.current[name] = input;
        }}
        {...{ label, placeholder }}
        inputMode={isNumeric && "numeric"}
        autoComplete="off"
        spellCheck={false}
        readOnly={isLocked}
        error={errors[name]}
        onInput={clearErrors}
      />
    </div>
  ));

  return (
    <>
      <div hidden={props.isHidden} className="grid gap-4">
        {/* With the chosen one, since it is the chooser that replaces a method which is withdrawn. */}
        {[...methods, entry.method].some((method) => method !== CARD_ENTRY.method) && (
          <TestMethodChooser
            {...{ methods, isLocked }}
            chosen={entry.method}
            onChoose={(chosen) => {
              setEntry(chosen);
              clearErrors();
            }}
          />
        )}
        {fields.length > 0 && <div className="grid grid-cols-2 gap-4">{fields}</div>}
        {entry.picks && <QuickPicks {...entry.picks} isLocked={isLocked} onPick={fill} />}
        {entry.note && <p className="text-sm text-muted">{entry.note(shop.name)}</p>}
      </div>
      {challenge && <TestChallenge {...props} {...challenge} />}
    </>
  );
}

function QuickPicks(
  props: NonNullable<TestEntry["picks"]> & { isLocked: boolean; onPick(values: Typed): void },
) {
  const isHydrated = useHydrated();
  return (
    <fieldset disabled={props.isLocked || !isHydrated} className="disabled:opacity-60">
      <legend className="mb-2 text-xs text-muted">{props.legend}</legend>
      <div className="grid grid-cols-2 gap-2 sm:grid-cols-4">
        {props.options.map(({ label, values }) => (
          <button
            key={label}
            type="button"
            onClick={() => props.onPick(values())}
            className="h-9 rounded-lg border border-line bg-paper text-xs font-medium enabled:hover:border-edge"
          >
            {label}
          </button>
        ))}
      </div>
    </fieldset>
  );
}

function useTestReader(props: CardFormProps<"test">, entry: TestEntry) {
  const { settings, savesMethod, onReady } = props;
  const inputs = useRef<Record<string, HTMLInputElement | null>>({});
  const [errors, setErrors] = useState<Typed>({});
  const [challenge, setChallenge] = useState<Challenge | null>(null);

  useEffect(() => {
    function refuse(field: string, message: string): never {
      setErrors({ [field]: message });
      throw new InputError(entry.advice);
    }
    function read(): Typed {
      const parsed = entry.parse((name) => inputs.current[name]?.value ?? "");
      return "params" in parsed ? parsed.params : refuse(parsed.field, parsed.message);
    }

    onReady({
      async collect() {
        setErrors({});
        read();
      },
      async tokenize(signal, email) {
        const params: Typed = { "[type]": entry.method, ...read() };
        if (email) params["[billing_details][email]"] = email;
        const form: Typed = savesMethod ? { setup_future_usage: SAVED_USAGE } : {};
        for (const [path, value] of Object.entries(params)) {
          form[`payment_method_data${path}`] = value;
        }
        const path = "/v1/confirmation_tokens";
        const { id, error } = await postToSimulator(settings, path, form, signal);
        if (id) return id;
        const field = entry.fields.find(({ param }) => param.test(error?.param ?? ""));
        if (!error || !field) throw new Error(error?.message);
        return refuse(field.name, error.message);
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
  }, [settings, entry, savesMethod, onReady]);

  return { inputs, errors, challenge, clearErrors: () => setErrors({}) };
}
