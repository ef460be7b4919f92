import { readError } from "@payonce/trpc/attempt";
import { useRef, useState } from "react";
import type { Parser } from "./typed";

const TIMEOUT_MS = 15_000;

type NameOf<Values, Type> = {
  [Name in keyof Values & string]: Values[Name] extends Type ? Name : never;
}[keyof Values & string];

type Errors = Record<string, string | undefined>;

/** `unknown`: the request may or may not have taken effect. */
export interface Status {
  phase: "editing" | "saving" | "unknown" | "saved";
  message?: string;
}

interface Options<Values, Input> {
  /** Named as the procedure's inputs are, so that its refusals find their fields. */
  initial: Values;
  /** `parse` gives undefined for a field that it refuses, and then nothing is sent. */
  read(values: Values, parse: Parse<Values>): Input;
  send(input: Input & { isResend: boolean }, options: { signal: AbortSignal }): Promise<unknown>;
  onSaved?(): void;
}

type Parse<Values> = <Name extends keyof Values & string, Value>(
  name: Name,
  parser: Parser<Value, Values[Name]>,
) => Value;

/** What was typed stays until it is saved. After a lost reply, only the same edit can be sent. */
export function useForm<Values extends object, Input extends object>(
  options: Options<Values, Input>,
) {
  const [values, setValues] = useState(options.initial);
  const [errors, setErrors] = useState<Errors>({});
  const [status, setStatus] = useState<Status>({ phase: "editing" });
  // Not state, which a second click in the same tick would not yet see.
  const isSending = useRef(false);
  const unconfirmed = useRef<Input>(undefined);

  function refuse(fieldErrors: Errors, message?: string) {
    setErrors(fieldErrors);
    const isBesideField = Object.keys(fieldErrors).some((name) => name in values);
    setStatus({ phase: "editing", message: isBesideField ? "Check the marked fields." : message });
  }

  function read(): Input | undefined {
    const found: Errors = {};
    const input = options.read(values, (name, parser) => {
      const parsed = parser(values[name]);
      if ("value" in parsed) return parsed.value;
      found[name] = parsed.error;
      return undefined as never;
    });
    if (Object.keys(found).length === 0) return input;
    refuse(found);
  }

  async function submit() {
    const isResend = unconfirmed.current !== undefined;
    const input = !isSending.current && (unconfirmed.current ?? read());
    if (!input) return;
    isSending.current = true;
    unconfirmed.current = undefined;
    setErrors({});
    setStatus({ phase: "saving" });
    try {
      await options.send({ ...input, isResend }, { signal: AbortSignal.timeout(TIMEOUT_MS) });
      setStatus({ phase: "saved" });
      options.onSaved?.();
    } catch (error) {
      const reply = readError(error, Date.now());
      const refusal = reply.kind === "refused" ? reply : undefined;
      // A session that has ended says nothing about the send before it.
      if (refusal && !(isResend && [401, 403].includes(refusal.httpStatus))) {
        refuse(refusal.failure.fieldErrors ?? {}, refusal.failure.message);
      } else {
        unconfirmed.current = input;
        setStatus({ phase: "unknown", message: refusal?.failure.message });
      }
    }
    isSending.current = false;
  }

  function set(changes: Partial<Values>) {
    setValues((old) => ({ ...old, ...changes }));
    setErrors((old) => Object.fromEntries(Object.entries(old).filter(([it]) => !(it in changes))));
    setStatus((old) => (old.phase === "saved" ? { phase: "editing" } : old));
  }

  const bind = <Type>(name: keyof Values & string) => ({
    value: values[name] as Type,
    onChange: (value: Type) => set({ [name]: value } as Partial<Values>),
    error: errors[name],
  });

  return {
    ...{ values, errors, status, submit, set },
    text: (name: NameOf<Values, string>) => bind<string>(name),
    flag: (name: NameOf<Values, boolean>) => bind<boolean>(name),
  };
}
