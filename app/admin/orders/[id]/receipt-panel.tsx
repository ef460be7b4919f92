import { useEffect } from "react";
import { useForm } from "react-hook-form";
import { AttemptStatus } from "@/app/_components/attempt-status";
import { Field } from "@/app/_components/field";
import { Notice } from "@/app/_components/notice";
import { useIdempotentMutation } from "@/app/_hooks/use-idempotent-mutation";
import { api } from "@/app/_lib/client";
import { Section } from "../../_components/section";
import type { LiveOrder } from "./use-order";

/** Until its debit arrives, an order has only the mail which says that we are waiting for it. */
const nameMail = (isProcessing?: boolean) => (isProcessing ? "confirmation" : "receipt");

export function ReceiptPanel({ live }: { live: LiveOrder }) {
  const { order, isMailOn } = live.details;
  const attempt = useIdempotentMutation({
    name: live.attemptName("receipt"),
    noun: "receipt",
    mutation: api.admin.resendReceipt,
  });
  const { answer, failure } = attempt;
  const { refresh } = live;
  useEffect(() => {
    if (answer) refresh();
  }, [answer, refresh]);

  const { register, handleSubmit, resetField, formState } = useForm({
    defaultValues: { email: order.email },
  });
  const submit = handleSubmit(({ email }) => attempt.mutate({ orderId: order.id, email }));
  // Not the `values` option, which would also erase what was typed before hydration.
  const isOutdated = formState.defaultValues?.email !== order.email;
  useEffect(() => {
    if (isOutdated) resetField("email", { defaultValue: order.email });
  }, [isOutdated, order.email, resetField]);

  const mail = nameMail(order.isProcessing);
  const emailError = failure?.fieldErrors?.email;
  return (
    <Section
      title={order.isProcessing ? "Confirmation" : "Receipt"}
      detail={`${isMailOn ? "" : "No mail is sent, because SMTP_URL is off. "}Changing the address ends the link in earlier mail.`}
    >
      {/* After a success only an edit makes the button work again, so a double click sends once. */}
      <form method="dialog" onSubmit={submit} onChange={attempt.reset} className="grid gap-4">
        <Field
          label="Customer's email"
          inputMode="email"
          autoCapitalize="none"
          autoComplete="off"
          defaultValue={order.email}
          readOnly={attempt.isBusy}
          error={emailError}
          {...register("email")}
        />
        <button type="submit" disabled={!attempt.canStart} className="button-quiet">
          {isMailOn ? `Save and resend the ${mail}` : "Save the address"}
        </button>
      </form>
      <div aria-live="polite" className="not-empty:mt-4">
        {answer?.status === "succeeded" && (
          <Notice
            tone="good"
            title={answer.isQueued ? `The ${nameMail(answer.isProcessing)} is on its way` : "Saved"}
          >
            {answer.isQueued
              ? `It goes to ${answer.email}.`
              : `No ${nameMail(answer.isProcessing)} was sent.`}
          </Notice>
        )}
      </div>
      <AttemptStatus
        {...attempt}
        // The refund panel already says when the shop is out of reach.
        notice={!emailError && (attempt.isBusy || failure) ? attempt.notice : null}
      />
    </Section>
  );
}
