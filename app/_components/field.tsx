import { type ComponentProps, type ReactNode, useId } from "react";

interface Labels {
  label: string;
  error?: string;
}

/**
 * In a real email field, Chromium rewrites `bücher.example` as `xn--bcher-kva.example`, and refuses
 * a pasted address over a character that nobody can see. This keeps only its keyboard.
 */
const EMAIL_AS_TYPED = {
  type: "text",
  inputMode: "email",
  autoCapitalize: "none",
  autoCorrect: "off",
  spellCheck: false,
} as const;

/** Best left uncontrolled, so that what was typed before hydration is kept. */
export function Field({ label, error, ...input }: Labels & ComponentProps<"input">) {
  return (
    <Labeled label={label} error={error}>
      {(control) => (
        <input {...input} {...(input.type === "email" && EMAIL_AS_TYPED)} {...control} />
      )}
    </Labeled>
  );
}

export function SelectField({ label, error, ...select }: Labels & ComponentProps<"select">) {
  return (
    <Labeled label={label} error={error}>
      {(control) => <select {...select} {...control} />}
    </Labeled>
  );
}

/** Ties a control to its error, and returns the error to place beside it. */
export function useFieldError(error: string | undefined) {
  const id = useId();
  return {
    attributes: error ? { "aria-invalid": true, "aria-describedby": id } : {},
    message: error && (
      <p id={id} className="mt-1.5 text-sm text-danger">
        {error}
      </p>
    ),
  };
}

function Labeled({ label, error, children }: Labels & { children(control: object): ReactNode }) {
  const id = useId();
  const { attributes, message } = useFieldError(error);
  return (
    <div>
      <label htmlFor={id} className="mb-1.5 block text-sm font-medium">
        {label}
      </label>
      {children({ id, className: "input", ...attributes })}
      {message}
    </div>
  );
}
