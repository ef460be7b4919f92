import { type ComponentProps, type ReactNode, useId } from "react";
import {
  type FieldValues,
  type Path,
  type UseControllerProps,
  useController,
} from "react-hook-form";
import type { Choice } from "../_lib/types";

interface Labels {
  label: string;
  hint?: string;
  error?: string;
}

type Bound<Values extends FieldValues, Input> = Omit<Labels, "error"> &
  Pick<UseControllerProps<Values, Path<Values>, Input>, "control" | "name" | "rules">;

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

export function Text<Values extends FieldValues, Input>(props: Bound<Values, Input> & InputProps) {
  const { field, fieldState } = useController(props);
  const { type, inputMode, dir } = props;
  return (
    <Labelled {...props} error={fieldState.error?.message}>
      {(wiring) => (
        <input
          {...wiring}
          {...field}
          {...{ type, inputMode, dir }}
          autoComplete="off"
          className="input"
        />
      )}
    </Labelled>
  );
}

export function Amount<Values extends FieldValues, Input>(
  props: Bound<Values, Input> & { currency: string },
) {
  return (
    <Text
      {...props}
      label={`${props.label} (${props.currency.toUpperCase()})`}
      inputMode="decimal"
    />
  );
}

export function Paragraphs<Values extends FieldValues, Input>(props: Bound<Values, Input>) {
  const { field, fieldState } = useController(props);
  return (
    <Labelled {...props} error={fieldState.error?.message}>
      {(wiring) => <textarea {...wiring} {...field} dir="auto" className="input block h-28 py-2" />}
    </Labelled>
  );
}

interface SelectProps {
  options: Choice[];
  /** The name of the option whose value is empty. */
  none?: string;
  /** Shown in place of the form's value. */
  value?: string;
}

export function Select<Values extends FieldValues, Input>(
  props: Bound<Values, Input> & SelectProps,
) {
  const { field, fieldState } = useController(props);
  return (
    <Labelled {...props} error={fieldState.error?.message}>
      {(wiring) => (
        // A select always matches `:read-only`, which would grey it out.
        <select
          {...wiring}
          {...field}
          value={props.value ?? field.value}
          className="input enabled:bg-white enabled:text-ink enabled:not-aria-invalid:border-edge"
        >
          {props.none && <option value="">{props.none}</option>}
          {props.options.map(({ code, name }) => (
            <option key={`${code} ${name}`} value={code}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

/** `units` is the form's value, cut to a `max` that can fall while the form is open. */
export function UnitSelect<Values extends FieldValues, Input>(
  props: Bound<Values, Input> & { max: number; units: number },
) {
  const counts = Array.from({ length: props.max }, (_, index) => `${index + 1}`);
  const options = counts.map((count) => ({ code: count, name: count }));
  return <Select {...props} none="None" options={options} value={`${props.units || ""}`} />;
}

/** `checked` is shown in place of the form's value. */
export function Check<Values extends FieldValues, Input>(
  props: Bound<Values, Input> & { checked?: boolean },
) {
  const { value, ...field } = useController(props).field;
  return (
    <label className="flex min-h-9 items-center gap-2.5">
      <input
        {...field}
        type="checkbox"
        checked={props.checked ?? value}
        className="size-4 shrink-0 accent-brand"
      />
      {props.label}
    </label>
  );
}

/** Side by side, where there is room. */
export function Pair({ children }: { children: ReactNode }) {
  return <div className="grid gap-4 sm:grid-cols-2">{children}</div>;
}
