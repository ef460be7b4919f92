"use client";

import { useIdempotentMutation } from "@payonce/trpc/react";
import superjson from "superjson";
import { api } from "./client";

export function BookButton({ room, startsAt }: { room: string; startsAt: Date }) {
  const { mutate, canStart, phase, answer, failure, reset } = useIdempotentMutation({
    name: `book:${room}:${startsAt.toISOString()}`,
    mutation: api.book,
    transformer: superjson, // only if your tRPC has one
  });

  if (answer) return <p>Booked for {answer.startsAt.toISOString()}</p>;
  if (phase === "unknown") {
    return (
      <button type="button" onClick={reset}>
        It may have gone through. Check your bookings, then press here.
      </button>
    );
  }
  return (
    <>
      <button type="button" disabled={!canStart} onClick={() => mutate({ room, startsAt })}>
        Book
      </button>
      <p role="status">{failure?.message}</p>
    </>
  );
}
