"use client";

import type { ComponentProps, ReactNode, SubmitEvent } from "react";
import { createContext, use, useEffect, useRef, useState } from "react";
import { Field } from "@/app/_components/field";
import { Icon } from "@/app/_components/icon";
import { Notice } from "@/app/_components/notice";
import { useHydrated } from "@/app/_hooks/use-browser";
import { type AuthCall, type AuthProblem, settle } from "@/app/_lib/auth-client";

/** A form has only some of these, and its call reads only those. */
export type Typed = Record<"email" | "password" | "newPassword" | "code", string>;

const ProblemContext = createContext<AuthProblem | undefined>(undefined);

export interface Submission<Answer> {
  send(typed: Typed): AuthCall<Answer>;
  submitLabel: string;
  /** Must replace the form, which stays busy. */
  onSuccess(answer: Answer): void;
}

interface Props<Answer> extends Submission<Answer> {
  children: ReactNode;
  /** Added to the form once the server has asked for a two-factor code. */
  codeField?: ReactNode;
}

/** Sends its fields to better-auth, and shows what went wrong beside its cause. */
export function AuthForm<Answer>(props: Props<Answer>) {
  const { send, submitLabel, onSuccess, codeField, children } = props;
  const form = useRef<HTMLFormElement>(null);
  const [isSending, setIsSending] = useState(false);
  const [asksCode, setAsksCode] = useState(false);
  const [problem, setProblem] = useState<AuthProblem>();
  const isHydrated = useHydrated();

  useEffect(() => {
    if (problem) form.current?.querySelector<HTMLElement>("[aria-invalid], [role=alert]")?.focus();
  }, [problem]);

  async function onSubmit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const typed = Object.fromEntries(new FormData(event.currentTarget)) as Typed;
    setIsSending(true);
    const reply = await settle(send(typed));
    // Being asked for a code is the next step, and no mistake.
    const isNextStep = reply.problem?.field === "code" && !asksCode && codeField !== undefined;
    if (isNextStep) setAsksCode(true);
    setProblem(isNextStep ? undefined : reply.problem);
    if (reply.problem) setIsSending(false);
    else onSuccess(reply.answer);
  }

  return (
    // This method makes a submit from before hydration do nothing, so no password gets into a URL.
    <form ref={form} method="dialog" onSubmit={onSubmit} className="panel grid gap-4 p-5 sm:p-6">
      <ProblemContext value={problem}>
        {children}
        {asksCode && codeField}
      </ProblemContext>
      <button type="submit" disabled={!isHydrated || isSending} className="button mt-2">
        {isSending && <Icon name="spinner" className="size-4" />}
        <span>{submitLabel}</span>
      </button>
      {problem && !problem.field && (
        <div role="alert" tabIndex={-1}>
          <Notice tone="problem" title={problem.message} />
        </div>
      )}
    </form>
  );
}

/** Shows its form's problem, if that is about this field. */
export function AuthField(props: ComponentProps<typeof Field> & { name: keyof Typed }) {
  const problem = use(ProblemContext);
  const field = props.name === "newPassword" ? "password" : props.name;
  return (
    <Field {...props} required error={problem?.field === field ? problem.message : undefined} />
  );
}
