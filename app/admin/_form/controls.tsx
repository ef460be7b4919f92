import { type ComponentProps, type ReactNode, useId } from "react";
import type { Choice } from "../_lib/types";

interface Labels {
  label: string;
  hint?: string;
  error?: string;
}

/** What `field` of `useParsedForm` gives. A control outside such a form needs no name. */
export interface Control<Value> extends Labels {
  name?: string;
  value: Value;
  onChange(value: Value): void;
}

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

type TextProps = Control<string> & Pick<ComponentProps<"input">, "type" | "inputMode" | "dir">;

export function Text({ label, hint, error, onChange, ...input }: TextProps) {
  return (
    <Labelled label={label} hint={hint} error={error}>
      {(wiring) => (
        <input
          {...wiring}
          {...input}
          onChange={(event) => onChange(event.target.value)}
          autoComplete="off"
          className="input"
        />
      )}
    </Labelled>
  );
}

export function Amount({ label, currency, ...control }: Control<string> & { currency: string }) {
  return <Text {...control} label={`${label} (${currency.toUpperCase()})`} inputMode="decimal" />;
}

export function Paragraphs({ label, hint, error, onChange, ...textarea }: Control<string>) {
  return (
    <Labelled label={label} hint={hint} error={error}>
      {(wiring) => (
        <textarea
          {...wiring}
          {...textarea}
          onChange={(event) => onChange(event.target.value)}
          dir="auto"
          className="input block h-28 py-2"
        />
      )}
    </Labelled>
  );
}

interface SelectProps extends Control<string> {
  options: Choice[];
  /** The name of the option whose value is empty. */
  none?: string;
}

export function Select({ label, hint, error, onChange, options, none, ...select }: SelectProps) {
  return (
    <Labelled label={label} hint={hint} error={error}>
      {(wiring) => (
        <select
          {...wiring}
          {...select}
          onChange={(event) => onChange(event.target.value)}
          className="input"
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

export function UnitSelect({ label, max, value, onChange }: Control<number> & { max: number }) {
  const counts = Array.from({ length: max }, (_, index) => `${index + 1}`);
  return (
    <Select
      label={label}
      none="None"
      options={counts.map((count) => ({ code: count, name: count }))}
      value={`${value || ""}`}
      onChange={(count) => onChange(Number(count))}
    />
  );
}

export function Check({ label, name, value, onChange }: Control<boolean>) {
  return (
    <label className="flex min-h-9 items-center gap-2.5">
      <input
        type="checkbox"
        name={name}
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
