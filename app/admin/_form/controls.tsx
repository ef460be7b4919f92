import { type ComponentProps, type ReactNode, useId } from "react";
import type { Choice } from "../_lib/types";

interface Labels {
  label: string;
  hint?: string;
  error?: string;
}

export interface Binding<Value> {
  value: Value;
  onChange(value: Value): void;
  error?: string;
}

type Bound<Value> = Labels & Binding<Value>;

type Wiring = Pick<ComponentProps<"input">, "id" | "aria-invalid" | "aria-describedby">;

/** Ties a label, a hint and an error to any control. */
export function Labelled(props: Labels & { children(wiring: Wiring): ReactNode }) {
  const { label, hint, error, children } = props;
  const id = useId();
  return (
    <div className="min-w-0">
      <label htmlFor={id} className="mb-1.5 block font-medium">
        {label}
      </label>
      {children({ id, "aria-invalid": error ? true : undefined, "aria-describedby": `${id}-note` })}
      <p id={`${id}-note`} className={`not-empty:mt-1.5 ${error ? "text-danger" : "text-muted"}`}>
        {error ?? hint}
      </p>
    </div>
  );
}

type InputProps = Pick<ComponentProps<"input">, "type" | "inputMode" | "dir">;

export function Text({ label, hint, error, onChange, ...input }: Bound<string> & InputProps) {
  return (
    <Labelled {...{ label, hint, error }}>
      {(wiring) => (
        <input
          {...wiring}
          {...input}
          autoComplete="off"
          onChange={(event) => onChange(event.target.value)}
          className="input"
        />
      )}
    </Labelled>
  );
}

export function Amount({ label, currency, ...text }: Bound<string> & { currency: string }) {
  return <Text {...text} label={`${label} (${currency.toUpperCase()})`} inputMode="decimal" />;
}

export function Paragraphs({ value, onChange, ...labels }: Bound<string>) {
  return (
    <Labelled {...labels}>
      {(wiring) => (
        <textarea
          {...wiring}
          dir="auto"
          value={value}
          onChange={(event) => onChange(event.target.value)}
          className="input block h-28 py-2"
        />
      )}
    </Labelled>
  );
}

interface SelectProps extends Bound<string> {
  options: Choice[];
  /** The name of the option whose value is empty. */
  none?: string;
}

export function Select({ value, onChange, options, none, ...labels }: SelectProps) {
  return (
    <Labelled {...labels}>
      {(wiring) => (
        // A select always matches `:read-only`, which would grey it out.
        <select
          {...wiring}
          value={value}
          onChange={(event) => onChange(event.target.value)}
          className="input enabled:bg-white enabled:text-ink enabled:not-aria-invalid:border-edge"
        >
          {none && <option value="">{none}</option>}
          {options.map(({ code, name }) => (
            <option key={`${code} ${name}`} value={code}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

export function Check({ label, value, onChange }: Bound<boolean>) {
  return (
    <label className="flex min-h-9 items-center gap-2.5">
      <input
        type="checkbox"
        checked={value}
        onChange={(event) => onChange(event.target.checked)}
        className="size-4 shrink-0 accent-brand"
      />
      {label}
    </label>
  );
}

/** Side by side, where there is room. */
export function Pair({ children }: { children: ReactNode }) {
  return <div className="grid gap-4 sm:grid-cols-2">{children}</div>;
}
