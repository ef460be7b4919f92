import { type SubmitEvent, useEffect } from "react";
import { AttemptStatus } from "@/app/_components/attempt-status";
import { Field } from "@/app/_components/field";
import { Notice } from "@/app/_components/notice";
import { useIdempotentMutation } from "@/app/_hooks/use-idempotent-mutation";
import { api, type Inputs, type Outputs } from "@/app/_lib/api";
import type { AttemptNotice } from "@/app/_lib/attempt-notice";
import { Section } from "../../_components/section";
import type { LiveOrder } from "./use-order";

type Input = Omit<Inputs["admin"]["resendReceipt"], "idempotencyKey">;
type Output = Outputs["admin"]["resendReceipt"] | typeof GIVEN_UP;

/** No money is at stake, so an attempt that has grown old is dropped without asking the server. */
const GIVEN_UP = { status: "failed", reason: "given_up" } as const;
const GIVEN_UP_NOTICE: AttemptNotice = {
  tone: "problem",
  title: "We couldn't confirm the receipt",
  detail: "If it was sent, it is in this order's list of mail.",
};

export function ReceiptPanel({ live }: { live: LiveOrder }) {
  const { order, isMailOn } = live.details;
  const attempt = useIdempotentMutation<Input, Output>({
    name: live.attemptName("receipt"),
    noun: "receipt",
    lookUp: live.lookUp,
    send: (request, signal) => api.admin.resendReceipt.mutate(request, live.asStaff(signal)),
    resume: async () => GIVEN_UP,
    abandon: async () => GIVEN_UP,
  });
  const { answer, failure } = attempt;
  const { refresh } = live;
  useEffect(() => {
    if (answer) refresh();
  }, [answer, refresh]);

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const email = String(new FormData(event.currentTarget).get("email"));
    attempt.start({ subject: order.id, prepare: async () => ({ orderId: order.id, email }) });
  }

  const emailError = failure?.fieldErrors?.email;
  const notice = failure?.reason === GIVEN_UP.reason ? GIVEN_UP_NOTICE : attempt.notice;
  return (
    <Section
      title="Receipt"
      detail={`${isMailOn ? "" : "No mail is sent, because SMTP_URL is off. "}Changing the address ends the link in earlier mail.`}
    >
      {/* After a success only an edit makes the button work again, so a double click sends once. */}
      <form method="dialog" onSubmit={submit} onChange={attempt.reset} className="grid gap-4">
        <Field
          key={order.email}
          label="Customer's email"
          name="email"
          inputMode="email"
          autoCapitalize="none"
          autoComplete="off"
          defaultValue={order.email}
          readOnly={attempt.key !== null}
          error={emailError}
        />
        <button type="submit" disabled={!attempt.canStart} className="button-quiet">
          {isMailOn ? "Save and resend the receipt" : "Save the address"}
        </button>
      </form>
      <div aria-live="polite" className="not-empty:mt-4">
        {answer?.status === "succeeded" && (
          <Notice tone="good" title={answer.isQueued ? "The receipt is on its way" : "Saved"}>
            {answer.isQueued ? `It goes to ${answer.email}.` : "No receipt was sent."}
          </Notice>
        )}
      </div>
      <AttemptStatus
        cancel={attempt.cancel}
        cancelLabel={attempt.cancelLabel}
        // The refund panel already says when the shop is out of reach.
        notice={!emailError && (attempt.key || failure) ? notice : null}
        canCancel={false}
      />
    </Section>
  );
}
