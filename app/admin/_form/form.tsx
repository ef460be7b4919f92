import { type ReactNode, useEffect, useRef } from "react";
import { Notice } from "@/app/_components/notice";
import { useHydrated } from "@/app/_hooks/use-hydrated";
import type { Status } from "./use-form";

interface Props {
  form: { status: Status; submit(): void };
  onCancel?(): void;
  children: ReactNode;
}

const LABELS = { editing: "Save", saved: "Save", saving: "Saving…", unknown: "Try again" };

export function Form({ form: { status, submit }, onCancel, children }: Props) {
  const { phase, message } = status;
  const isHydrated = useHydrated();
  const element = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (!status.message) return;
    const field = element.current?.querySelector<HTMLElement>("[aria-invalid]");
    field?.focus();
    // The focus alone can leave it, or its label, under the sticky header.
    field?.scrollIntoView({ block: "center" });
  }, [status]);

  return (
    <form
      ref={element}
      method="dialog"
      onSubmit={(event) => {
        event.preventDefault();
        // A field that is disabled while it has the focus would drop it.
        element.current?.querySelector<HTMLElement>("[type=submit]")?.focus();
        submit();
      }}
    >
      <fieldset
        disabled={!isHydrated || phase === "saving" || phase === "unknown"}
        className="grid min-w-0 gap-4"
      >
        {children}
      </fieldset>
      <div role="status" className="not-empty:mt-5">
        {phase === "saved" && <Notice tone="good" title="Saved" />}
        {phase === "editing" && message && <Notice tone="problem" title={message} />}
        {phase === "unknown" && (
          <Notice tone="problem" title="We couldn't confirm that this was saved">
            {message ?? "The shop did not answer."} Trying again is safe: nothing is saved twice.
          </Notice>
        )}
      </div>
      <div className="mt-5 flex gap-3">
        <button
          type="submit"
          disabled={!isHydrated}
          aria-disabled={phase === "saving"}
          className="button min-w-28"
        >
          {LABELS[phase]}
        </button>
        {onCancel && (
          <button
            type="button"
            disabled={phase === "saving"}
            onClick={onCancel}
            className="button-quiet"
          >
            {phase === "unknown" ? "Close" : "Cancel"}
          </button>
        )}
      </div>
    </form>
  );
}
