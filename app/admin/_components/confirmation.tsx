"use client";

import { type MouseEvent, type ReactNode, useEffect, useRef } from "react";

/** For a button that takes another's place, and must not catch the rest of a double click. */
export const onFirstClick = (act: () => void) => (event: MouseEvent) => event.detail <= 1 && act();

interface Props {
  question: string;
  label: string;
  isDisabled?: boolean;
  onConfirm(): void;
  onBack(): void;
  children?: ReactNode;
}

/** The last step before what cannot be undone. The focus goes to the question, where Enter does nothing. */
export function Confirmation({ question, label, isDisabled, onConfirm, onBack, children }: Props) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  return (
    <div className="grid gap-3 rounded-xl bg-wait-soft p-4">
      <h3 ref={heading} tabIndex={-1} className="font-semibold">
        {question}
      </h3>
      {children}
      <button
        type="button"
        disabled={isDisabled}
        onClick={onFirstClick(onConfirm)}
        className="button"
      >
        {label}
      </button>
      <button type="button" onClick={onFirstClick(onBack)} className="button-quiet">
        Back
      </button>
    </div>
  );
}
