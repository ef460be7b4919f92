import type { AttemptNotice } from "@/app/_lib/attempt-notice";
import { Notice } from "./notice";

interface Props {
  notice: AttemptNotice | null;
  canCancel: boolean;
  cancel(): void;
}

/** Says how a keyed mutation stands. The live region is always there, or it would not be read. */
export function AttemptStatus({ notice, canCancel, cancel }: Props) {
  return (
    <>
      <div role="status" tabIndex={-1} className="scroll-mb-24 not-empty:mt-4">
        {notice && (
          <Notice tone={notice.tone} title={notice.title}>
            {notice.detail}
          </Notice>
        )}
      </div>
      {canCancel && (
        <button type="button" onClick={cancel} className="button-quiet mt-3 w-full">
          Cancel and use another card
        </button>
      )}
    </>
  );
}
