import { readError, withTimeout } from "@payonce/trpc/attempt";
import { type ReactNode, type SubmitEvent, useEffect, useRef, useState } from "react";
import type { DefaultValues, FieldErrors, FieldValues, Path, PathValue } from "react-hook-form";
import { type UseFormReturn, useForm } from "react-hook-form";
import { Notice } from "@/app/_components/notice";
import { useHydrated } from "@/app/_hooks/use-browser";
import type { Parser } from "./parsers";

type Parse<Values> = <Name extends keyof Values & string, Value>(
  name: Name,
  parser: Parser<Value, Values[Name]>,
) => Value;

/** `read` makes a procedure's input, and any field that fails to parse stops the submit. */
export function useParsedForm<Values extends FieldValues, Input>(
  defaultValues: Values,
  read: (values: Values, parse: Parse<Values>) => Input,
) {
  const form = useForm<Values, unknown, Input>({
    defaultValues: defaultValues as DefaultValues<Values>,
    resolver(values) {
      const errors: Record<string, object> = {};
      const input = read(values, (name, parser) => {
        const parsed = parser(values[name]);
        if ("value" in parsed) return parsed.value;
        errors[name] = { type: "parse", message: parsed.error };
        return undefined as never;
      });
      return Object.keys(errors).length > 0
        ? { values: {}, errors: errors as FieldErrors<Values> }
        : { values: input, errors: {} };
    },
  });
  /** The props of a field's control. Only a submit parses: a half-typed number is not yet a mistake. */
  const field = <Name extends Path<Values>>(name: Name, afterChange?: () => void) => ({
    name,
    value: form.watch(name),
    error: form.getFieldState(name, form.formState).error?.message,
    onChange(value: PathValue<Values, Name>) {
      form.setValue(name, value);
      afterChange?.();
    },
  });
  return { form, field };
}

const CHECK_FIELDS = "Check the marked fields.";

export type Send<Input> = (
  input: Input & { isResend: boolean },
  options: { signal: AbortSignal },
) => Promise<unknown>;

interface Props<Values extends FieldValues, Input> {
  /** Its fields are named as the procedure's inputs are, so that the server's errors find them. */
  form: UseFormReturn<Values, unknown, Input>;
  send: Send<NoInfer<Input>>;
  onSaved(): void;
  onCancel?(): void;
  children: ReactNode;
}

/** Saves an edit. After a lost reply the fields are locked, and only the same edit can be resent. */
export function Form<Values extends FieldValues, Input>(props: Props<Values, Input>) {
  const { form, onCancel } = props;
  const { errors, isSubmitting, submitCount } = form.formState;
  const isUnconfirmed = errors.root?.type === "unconfirmed";
  const [isSaved, setIsSaved] = useState(false);
  const isHydrated = useHydrated();
  const element = useRef<HTMLFormElement>(null);
  const unconfirmed = useRef<Input>(undefined);
  // A second click in the same tick would not yet see `isSubmitting`.
  const isSending = useRef(false);

  useEffect(() => {
    if (submitCount === 0) return;
    const field = element.current?.querySelector<HTMLElement>("[aria-invalid]");
    field?.focus();
    // The focus alone can leave it, or its label, under the sticky header.
    field?.scrollIntoView({ block: "center" });
  }, [submitCount]);

  async function save(entered: Input) {
    const isResend = unconfirmed.current !== undefined;
    const input = unconfirmed.current ?? entered;
    unconfirmed.current = undefined;
    try {
      await props.send({ ...input, isResend }, withTimeout());
      setIsSaved(true);
      props.onSaved();
    } catch (error) {
      const reply = readError(error, Date.now());
      const { message, fieldErrors = {} } = reply.kind === "refused" ? reply.failure : {};
      // A 401 or 403 to a resend says nothing about the first send.
      if (reply.kind !== "refused" || (isResend && [401, 403].includes(reply.httpStatus))) {
        unconfirmed.current = input;
        return form.setError("root", { type: "unconfirmed", message });
      }
      const names = Object.keys(fieldErrors).filter((name) => name in form.getValues());
      for (const name of names) form.setError(name as Path<Values>, { message: fieldErrors[name] });
      form.setError("root", { message: names.length > 0 ? CHECK_FIELDS : message });
    }
  }

  async function submit(event: SubmitEvent) {
    event.preventDefault();
    if (isSending.current) return;
    isSending.current = true;
    // A field that is disabled while it has the focus would drop it.
    element.current?.querySelector<HTMLElement>("[type=submit]")?.focus();
    setIsSaved(false);
    await form.handleSubmit(save, () => form.setError("root", { message: CHECK_FIELDS }))();
    isSending.current = false;
  }

  return (
    <form
      ref={element}
      method="dialog"
      onSubmit={submit}
      onChange={({ target }) => {
        form.clearErrors(target.name as Path<Values>);
        setIsSaved(false);
      }}
    >
      <fieldset
        disabled={!isHydrated || isSubmitting || isUnconfirmed}
        className="grid min-w-0 gap-4"
      >
        {props.children}
      </fieldset>
      <div role="status" className="not-empty:mt-5">
        {isSaved && <Notice tone="good" title="Saved" />}
        {isUnconfirmed ? (
          <Notice tone="problem" title="We couldn't confirm that this was saved">
            {errors.root?.message ?? "The shop did not answer."} Trying again is safe: nothing is
            saved twice.
          </Notice>
        ) : (
          errors.root?.message && <Notice tone="problem" title={errors.root.message} />
        )}
      </div>
      <div className="mt-5 flex gap-3">
        <button
          type="submit"
          disabled={!isHydrated}
          aria-disabled={isSubmitting}
          className="button min-w-28"
        >
          {isSubmitting ? "Saving…" : isUnconfirmed ? "Try again" : "Save"}
        </button>
        {onCancel && (
          <button type="button" disabled={isSubmitting} onClick={onCancel} className="button-quiet">
            {isUnconfirmed ? "Close" : "Cancel"}
          </button>
        )}
      </div>
    </form>
  );
}
