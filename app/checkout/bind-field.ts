import type { ChangeEvent } from "react";
import type { FieldName } from "./draft";
import type { CheckoutState } from "./use-checkout";

/** The props that tie a text field to the draft. */
export function bindField({ values, errors, edit, isLocked }: CheckoutState, name: FieldName) {
  return {
    name,
    value: values[name],
    error: errors[name],
    readOnly: isLocked,
    onChange: (event: ChangeEvent<HTMLInputElement>) => edit({ [name]: event.target.value }),
  };
}
