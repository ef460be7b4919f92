"use client";

import { PageMessage } from "./_components/page-message";

export default function ErrorPage({ retry }: { retry(): void }) {
  return (
    <PageMessage
      icon="alert"
      title="We couldn't load this page"
      detail="If you were paying, your payment may have gone through. Trying again will show you, and won't charge you twice."
    >
      <button type="button" onClick={retry} className="button">
        Try again
      </button>
    </PageMessage>
  );
}
