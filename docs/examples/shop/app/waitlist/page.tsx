"use client";

import { AttemptStatus } from "@/app/_components/attempt-status";
import { useIdempotentMutation } from "@/app/_hooks/use-idempotent-mutation";
import { api } from "../_lib/client";

export default function WaitlistPage() {
  const join = useIdempotentMutation({ name: "join-waitlist", mutation: api.waitlist.join });
  if (join.answer) return <p>You are number {join.answer.place} on the list.</p>;
  return (
    <>
      <button
        type="button"
        className="button"
        disabled={!join.canStart}
        onClick={() => join.mutate({ topic: "Pottery" })}
      >
        Join the waiting list
      </button>
      <AttemptStatus {...join} />
    </>
  );
}
