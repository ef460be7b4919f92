"use client";

import { type ReactNode, type SubmitEvent, useEffect, useRef, useState } from "react";
import { Field } from "@/app/_components/field";
import { Icon } from "@/app/_components/icon";
import { Notice } from "@/app/_components/notice";
import { useHydrated } from "@/app/_hooks/use-hydrated";
import { type AuthEndpoint, type AuthProblem, postToAuth } from "@/app/_lib/auth-api";
import { PASSWORD_LENGTH } from "@/lib/protocol";

interface Props {
  title: string;
  detail: string;
  endpoint: AuthEndpoint;
  /** Sent along with what was typed. */
  values?: Record<string, string>;
  asksEmail?: boolean;
  password?: { label: string; name: string; isNew?: boolean };
  submitLabel: string;
  /** Where to go after a success, or what to say in the form's place. */
  onSuccess: { goTo: string } | { title: string; detail: string };
  /** Links to the other account pages. */
  children: ReactNode;
}

export function AccountForm(props: Props) {
  const { title, detail, asksEmail, password, submitLabel, onSuccess, children } = props;
  const { form, status, problem, onSubmit } = useSubmission(props);
  const isHydrated = useHydrated();
  const errorAt = (field: AuthProblem["field"]) =>
    problem?.field === field ? problem?.message : undefined;

  return (
    <div className="mx-auto max-w-sm">
      <h1 className="title">{title}</h1>
      <p className="mt-2 mb-6 text-muted">{detail}</p>
      <div role="status">
        {status === "done" && "title" in onSuccess && (
          <Notice tone="good" title={onSuccess.title}>
            {onSuccess.detail}
          </Notice>
        )}
      </div>
      {status !== "done" && (
        // This method makes a submit from before hydration do nothing, so no password gets into a URL.
        <form
          ref={form}
          method="dialog"
          onSubmit={onSubmit}
          className="panel grid gap-4 p-5 sm:p-6"
        >
          {asksEmail && (
            <Field
              label="Email"
              name="email"
              type="email"
              autoComplete="username"
              required
              error={errorAt("email")}
            />
          )}
          {password && (
            <Field
              label={password.label}
              name={password.name}
              type="password"
              autoComplete={password.isNew ? "new-password" : "current-password"}
              placeholder={
                password.isNew ? `At least ${PASSWORD_LENGTH.min} characters` : undefined
              }
              required
              error={errorAt("password")}
            />
          )}
          <button
            type="submit"
            disabled={!isHydrated || status === "sending"}
            className="button mt-2"
          >
            {status === "sending" && <Icon name="spinner" className="size-4" />}
            <span>{submitLabel}</span>
          </button>
          {problem && !problem.field && (
            <div role="alert" tabIndex={-1}>
              <Notice tone="problem" title={problem.message} />
            </div>
          )}
        </form>
      )}
      <div className="mt-6 grid justify-items-center gap-3 text-sm text-muted">{children}</div>
    </div>
  );
}

function useSubmission({ endpoint, values, onSuccess }: Props) {
  const form = useRef<HTMLFormElement>(null);
  const [status, setStatus] = useState<"open" | "sending" | "done">("open");
  const [problem, setProblem] = useState<AuthProblem | null>(null);

  useEffect(() => {
    if (problem) form.current?.querySelector<HTMLElement>("[aria-invalid], [role=alert]")?.focus();
  }, [problem]);

  async function onSubmit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const typed = Object.fromEntries(new FormData(event.currentTarget));
    setStatus("sending");
    const refusal = await postToAuth(endpoint, { ...values, ...typed });
    setProblem(refusal);
    if (refusal) setStatus("open");
    // A whole new page, so that every cache is filled afresh for the account.
    else if ("goTo" in onSuccess) location.replace(onSuccess.goTo);
    else setStatus("done");
  }

  return { form, status, problem, onSubmit };
}
