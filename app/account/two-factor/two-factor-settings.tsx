"use client";

import { useEffect, useRef, useState } from "react";
import { Notice } from "@/app/_components/notice";
import { authClient } from "@/app/_lib/auth-client";
import { AuthField, AuthForm, type Submission } from "../auth-form";
import { AuthenticatorKey, RecoveryCodes } from "./secrets";

interface Setup {
  totpURI: string;
  backupCodes: string[];
}

type Stage = { name: "off" } | ({ name: "setup" } & Setup) | { name: "on"; newCodes?: string[] };

export function TwoFactorSettings({ startsOn }: { startsOn: boolean }) {
  const [first] = useState<Stage>(startsOn ? { name: "on" } : { name: "off" });
  const [stage, setStage] = useState(first);
  const top = useRef<HTMLDivElement>(null);

  // The form that had the focus has gone.
  useEffect(() => {
    if (stage !== first) top.current?.focus();
  }, [stage, first]);

  return (
    <>
      <div ref={top} role="status" tabIndex={-1}>
        {stage.name === "on" ? (
          <Notice tone="good" title="Two-factor sign-in is on" />
        ) : (
          <Notice tone="problem" title="Two-factor sign-in is off">
            {stage.name === "setup" ? "Three steps turn it on." : undefined}
          </Notice>
        )}
      </div>
      {stage.name === "off" && (
        <PasswordForm
          title="Set it up"
          send={(typed) => authClient.twoFactor.enable(typed)}
          submitLabel="Continue"
          onSuccess={(setup) => "totpURI" in setup && setStage({ ...setup, name: "setup" })}
        />
      )}
      {stage.name === "setup" && <SetupSteps {...stage} onDone={() => setStage({ name: "on" })} />}
      {stage.name === "on" && (
        <>
          {stage.newCodes ? (
            <RecoveryCodes title="Save your new recovery codes" codes={stage.newCodes} />
          ) : (
            <PasswordForm
              title="Replace your recovery codes"
              send={(typed) => authClient.twoFactor.generateBackupCodes(typed)}
              submitLabel="Get new codes"
              onSuccess={({ backupCodes }) => setStage({ name: "on", newCodes: backupCodes })}
            />
          )}
          <PasswordForm
            title="Turn it off, or move to a new phone"
            send={(typed) => authClient.twoFactor.disable(typed)}
            submitLabel="Turn off"
            onSuccess={() => setStage({ name: "off" })}
          />
        </>
      )}
    </>
  );
}

/** The codes come before the last step, so that a lost reply to it cannot lose them. */
function SetupSteps({ totpURI, backupCodes, onDone }: Setup & { onDone(): void }) {
  return (
    <>
      <AuthenticatorKey title="1. Scan this with an authenticator app" uri={totpURI} />
      <RecoveryCodes title="2. Save your recovery codes" codes={backupCodes} />
      <AuthForm
        send={(typed) => authClient.twoFactor.verifyTotp(typed)}
        submitLabel="Turn on"
        onSuccess={onDone}
      >
        <h2 className="font-semibold">3. Confirm</h2>
        <p className="-mt-2 text-sm text-muted">This signs you out on every other device.</p>
        <AuthField
          label="Code from the app"
          name="code"
          inputMode="numeric"
          autoComplete="one-time-code"
        />
      </AuthForm>
    </>
  );
}

function PasswordForm<Answer>({ title, ...form }: Submission<Answer> & { title: string }) {
  return (
    <AuthForm {...form}>
      <h2 className="font-semibold">{title}</h2>
      <AuthField label="Password" name="password" type="password" autoComplete="current-password" />
    </AuthForm>
  );
}
