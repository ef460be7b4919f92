import { useFieldError } from "@/app/_components/field";
import { Link } from "@/app/_components/link";
import type { CheckoutState } from "./use-checkout";

/** The answer is part of the draft, so neither a decline nor a reload asks for it again. */
export function RepeatQuestion(props: CheckoutState) {
  const { repeatedOrderId, values, errors, edit, isLocked } = props;
  const { attributes, message } = useFieldError(errors.repeats);
  if (!repeatedOrderId) return null;
  return (
    <div className="rounded-xl bg-wait-soft p-4 text-sm">
      <p>
        You bought exactly this within the last hour, and{" "}
        <Link href={`/orders/${repeatedOrderId}`} className="link">
          that order is paid
        </Link>
        . Do you want it again?
      </p>
      <label className="mt-3 flex items-center gap-2.5 font-medium">
        <input
          type="checkbox"
          required
          disabled={isLocked}
          checked={isLocked || values.repeats === repeatedOrderId}
          onChange={(event) => edit({ repeats: event.target.checked ? repeatedOrderId : "" })}
          className="size-5 accent-brand"
          {...attributes}
        />
        Yes, buy it again
      </label>
      {message}
    </div>
  );
}
