"use client";

import { type ReactNode, useState } from "react";
import { Notice } from "@/app/_components/notice";
import { type AuthCall, authClient } from "@/app/_lib/auth-client";
import { AuthField, AuthForm, type Typed } from "./auth-form";

const ACTIONS = {
  signIn: (typed) => authClient.signIn.email(typed),
  signUp: (typed) => authClient.signUp.email({ ...typed, name: "" }),
  requestReset: (typed) => authClient.requestPasswordReset(typed),
  reset: (typed, token) => authClient.resetPassword({ ...typed, token }),
} satisfies Record<string, (typed: Typed, token?: string) => AuthCall<object>>;

interface Props {
  title: string;
  detail: string;
  action: keyof typeof ACTIONS;
  /** From the link in a reset mail. */
  token?: string;
  asksEmail?: boolean;
  /** Only a new password has a `minLength`. */
  password?: { label: string; name: "password" | "newPassword"; minLength?: number };
  submitLabel: string;
  /** Where to go after a success, or what to say in the form's place. */
  onSuccess: { goTo: string } | { title: string; detail: string };
  /** Links to the other account pages. */
  children: ReactNode;
}

export function AccountForm(props: Props) {
  const { title, detail, asksEmail, password, onSuccess, children } = props;
  const [isDone, setIsDone] = useState(false);

  return (
    <div className="mx-auto max-w-sm">
      <h1 className="title">{title}</h1>
      <p className="mt-2 mb-6 text-muted">{detail}</p>
      <div role="status">
        {isDone && "title" in onSuccess && (
          <Notice tone="good" title={onSuccess.title}>
            {onSuccess.detail}
          </Notice>
        )}
      </div>
      {!isDone && (
        <AuthForm
          send={(typed): AuthCall<object> => ACTIONS[props.action](typed, props.token)}
          submitLabel={props.submitLabel}
          // A whole new page, so that every cache is filled afresh for the account.
          onSuccess={() =>
            "goTo" in onSuccess ? location.replace(onSuccess.goTo) : setIsDone(true)
          }
          codeField={
            <AuthField
              label="Code from your authenticator app, or a recovery code"
              name="code"
              autoComplete="one-time-code"
              autoCapitalize="none"
              autoCorrect="off"
              spellCheck={false}
              autoFocus
            />
          }
        >
          {asksEmail && (
            <AuthField label="Email" name="email" type="email" autoComplete="username" />
          )}
          {password && (
            <AuthField
              label={password.label}
              name={password.name}
              type="password"
              autoComplete={password.minLength ? "new-password" : "current-password"}
              placeholder={
                password.minLength ? `At least ${password.minLength} characters` : undefined
              }
            />
          )}
        </AuthForm>
      )}
      <div className="mt-6 grid justify-items-center gap-3 text-sm text-muted">{children}</div>
    </div>
  );
}
