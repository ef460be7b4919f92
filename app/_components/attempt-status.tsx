import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import type { AttemptNotice } from "@/app/_lib/attempt-notice";
import { accountPath } from "@/app/_lib/next-path";
import { Link } from "./link";
import { Notice } from "./notice";

interface Props {
  notice: AttemptNotice | null;
  canCancel: boolean;
  cancelLabel: string;
  cancel(): void;
  reset?(): void;
  /** Whatever else can be done, above the button that cancels. */
  children?: ReactNode;
}

/** Says how a keyed mutation stands. The live region stays mounted, or screen readers would miss its text. */
export function AttemptStatus({ notice, canCancel, cancelLabel, cancel, reset, children }: Props) {
  const path = usePathname();
  return (
    <>
      <div role="status" tabIndex={-1} className="scroll-mb-24 not-empty:mt-4">
        {notice && (
          <Notice tone={notice.tone} title={notice.title}>
            {notice.detail}
          </Notice>
        )}
      </div>
      {notice?.needsSignIn && (
        <Link href={accountPath("sign-in", path)} className="button-quiet mt-3 w-full">
          Sign in
        </Link>
      )}
      {notice?.needsCheck && reset && (
        <button type="button" onClick={reset} className="button-quiet mt-3 w-full">
          I have checked
        </button>
      )}
      {children}
      {canCancel && (
        <button type="button" onClick={cancel} className="button-quiet mt-3 w-full">
          {cancelLabel}
        </button>
      )}
    </>
  );
}
