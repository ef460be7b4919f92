"use client";

import { withTimeout } from "@payonce/trpc/attempt";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { IconName } from "@/app/_components/icon";
import { PageMessage } from "@/app/_components/page-message";
import type { Outputs } from "@/app/_lib/api";
import { findPageLeftFor, pauseAfter } from "@/app/_lib/bank-visit";
import { api } from "@/app/_lib/client";
import { describeDebitWait, rulesOf } from "@/lib/payment-methods";

type Outcome = Outputs["payments"]["afterReturn"];

interface Props {
  token: string;
  initial: Outcome;
  /** The page on which the payment was made. Null unless this browser is its customer's. */
  formPath: string | null;
}

export function PaymentOutcome({ token, initial, formPath }: Props) {
  const { data: outcome } = useQuery({
    queryKey: ["after-return", token],
    queryFn: () => api.payments.afterReturn.query({ token }, withTimeout()),
    initialData: initial,
    enabled: ({ state }) => state.data?.status === "pending",
    refetchInterval: ({ state }) => pauseAfter(state.dataUpdateCount + state.errorUpdateCount),
    ...{ refetchOnMount: false, retry: false, gcTime: 0 },
  });
  const { paymentId, status, orderId } = outcome;
  const isOrdered = status === "succeeded" || status === "processing";
  const receiptPath = isOrdered && orderId ? `/orders/${orderId}` : undefined;

  const [leftPath, setLeftPath] = useState<string>();
  useEffect(() => {
    const left = findPageLeftFor(paymentId);
    setLeftPath(left);
    // The page that was left has the attempt to settle, and the draft to keep or forget.
    const next = status !== "pending" && (left ?? receiptPath);
    if (next) location.replace(next);
  }, [paymentId, status, receiptPath]);

  const wayBack = leftPath ?? formPath;
  const href = isOrdered ? receiptPath : wayBack;
  const { action, ...words } = describe(outcome, Boolean(href));
  return (
    <div aria-live="polite">
      <PageMessage {...words}>
        {href && (
          // A whole page load, since the cart that came with this one may be out of date.
          <a href={href} className="button">
            {action}
          </a>
        )}
      </PageMessage>
    </div>
  );
}

function describe(
  { status, method, message }: Outcome,
  hasLink: boolean,
): { icon: IconName; title: string; detail: string; action: string } {
  const otherwise = (advice: string) => (hasLink ? "" : ` ${advice}`);
  const { flow, name } = rulesOf(method);
  switch (status) {
    case "pending":
      return {
        icon: "spinner",
        title: `We're waiting to hear from ${flow === "redirect" ? name : "your bank"}`,
        detail: `If you approved the payment, don't pay again: this page will show how it ends.${otherwise("If you didn't finish, you can continue or cancel in the window where you began.")}`,
        action: "Go back to continue or cancel",
      };
    case "processing":
      return {
        icon: "check",
        title: "Your order is accepted",
        detail: `${describeDebitWait(method)} There is no need to pay again.${otherwise("We'll tell you by email how it ends.")}`,
        action: "View your order",
      };
    case "succeeded":
      return {
        icon: "check",
        title: "Your payment went through",
        detail: `There is nothing left to pay.${otherwise("Your receipt comes by email, and you can close this window.")}`,
        action: "View your receipt",
      };
    case "failed":
      return {
        icon: "alert",
        title: "Your payment didn't go through",
        detail: `${message}${otherwise("To try again, go back to the window where you began. A cart that is still unpaid is waiting there.")}`,
        action: "Go back and try again",
      };
  }
}
