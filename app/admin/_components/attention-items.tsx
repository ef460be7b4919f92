"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { Badge, TONES } from "@/app/_components/badge";
import { Icon } from "@/app/_components/icon";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Outputs } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { LocalTime } from "@/app/orders/local-time";
import { rulesOf } from "@/lib/payment-methods";
import { explainRefundFailure } from "@/lib/refund-failures";
import type { Attention, OrderDetails, OrderRefund } from "../_lib/types";
import { counted, disputeStatus, inWords, methodSuffix, REVIEW_REASONS } from "../_lib/words";
import { ActionButton } from "./actions";
import { OrderLink } from "./order-list";
import { Id, ListItem } from "./section";

// Shown both on an order's page and, with a link to the order, on the attention list.

type Item<List extends "disputes" | "alarms" | "mails"> = OrderDetails[List][number];

type Paid = Pick<OrderDetails["order"], "currency" | "method">;

interface Place {
  linkTo?: string | null;
}

function When({ iso, linkTo, children }: Place & { iso: string; children?: ReactNode }) {
  return (
    <p className="text-muted">
      {linkTo && (
        <>
          <OrderLink id={linkTo} /> ·{" "}
        </>
      )}
      <LocalTime iso={iso} />
      {children && <> · {children}</>}
    </p>
  );
}

function RefundBadge({ status, isUnknown }: OrderRefund) {
  if (status === "succeeded") return <Badge tone="good">Refunded</Badge>;
  if (status === "failed") return <Badge tone="problem">Failed</Badge>;
  return <Badge tone="waiting">{isUnknown ? "Outcome unknown" : "Pending at Stripe"}</Badge>;
}

export function RefundItem({
  linkTo,
  currency,
  method,
  goods = [],
  ...refund
}: OrderRefund & Place & Paid & { goods?: string[] }) {
  const money = useMoney();
  const parts = [
    refund.cardAmount > 0 &&
      `${money(refund.cardAmount, currency)} to the ${rulesOf(method).account}`,
    refund.creditAmount > 0 && `${money(refund.creditAmount, currency)} as store credit`,
  ];
  const writeOff = () => api.refunds.writeOff.mutate({ refundId: refund.id });
  return (
    <ListItem aside={refund.canWriteOff && <ActionButton label="Write off" run={writeOff} />}>
      <p className="font-medium">
        <span className="mr-2">{parts.filter(Boolean).join(" and ") || "No money"}</span>
        <RefundBadge {...refund} />
      </p>
      {goods.length > 0 && <p>{goods.join(", ")}</p>}
      <When iso={refund.createdAt} linkTo={linkTo}>
        {refund.staffEmail ? `by ${refund.staffEmail}` : "in Stripe's dashboard"}
      </When>
      {refund.failureReason && (
        <p className="text-danger">
          {explainRefundFailure(refund.failureReason)}
          {refund.isCreditGiven &&
            refund.creditAmount > 0 &&
            " The customer keeps the store credit."}
        </p>
      )}
      {refund.canWriteOff && (
        <p>
          It is too old to be sent again. Writing it off asks Stripe once more, and frees the amount
          if Stripe has no such refund.
        </p>
      )}
      {refund.stripeRefundId && <Id>{refund.stripeRefundId}</Id>}
    </ListItem>
  );
}

export function ChargeItem(charge: Outputs["admin"]["attention"]["charges"][number]) {
  const money = useMoney();
  const buyer = [charge.address?.name, charge.email].filter(Boolean).join(", ");
  return (
    <ListItem>
      <p className="font-medium">
        {money(charge.total, charge.currency)} for {charge.goods}
      </p>
      <When iso={charge.createdAt} linkTo={charge.id}>
        {buyer}
        {methodSuffix(charge.method)}
      </When>
      {charge.reviewReason && <p>{REVIEW_REASONS[charge.reviewReason]}</p>}
      {charge.intentId && <Id>{charge.intentId}</Id>}
    </ListItem>
  );
}

export function DisputeItem(dispute: Item<"disputes"> & Place & Paid) {
  const money = useMoney();
  const isReturn = rulesOf(dispute.method).flow === "debit" && dispute.status === "lost";
  return (
    <ListItem>
      <p className="font-medium">
        {money(dispute.amount, dispute.currency)}:{" "}
        {isReturn ? "returned, with no appeal" : disputeStatus(dispute.status)}
      </p>
      <When iso={dispute.createdAt} linkTo={dispute.linkTo}>
        the bank says “{inWords(dispute.reason)}”{methodSuffix(dispute.method)}
      </When>
      <Id>{dispute.id}</Id>
    </ListItem>
  );
}

export function AlarmItem({ kind, subject, ...alarm }: Item<"alarms"> & Place) {
  const resolve = () => api.admin.resolveAlarm.mutate({ kind, subject });
  const aside = alarm.resolvedAt ? (
    <Badge tone="quiet">Dealt with</Badge>
  ) : (
    <ActionButton label="Mark dealt with" run={resolve} />
  );
  return (
    <ListItem aside={aside}>
      <p className="font-medium">{alarm.message}</p>
      <When iso={alarm.createdAt} linkTo={alarm.linkTo}>
        {kind === "audit" ? "daily audit" : inWords(kind)}
      </When>
      <Id>{subject}</Id>
    </ListItem>
  );
}

const MAIL_BADGES = {
  sent: <Badge tone="good">Sent</Badge>,
  queued: <Badge tone="waiting">Queued</Badge>,
  rejected: <Badge tone="problem">Rejected</Badge>,
  unconfirmed: <Badge tone="problem">Unconfirmed</Badge>,
};

export function MailItem(mail: Item<"mails"> & Place) {
  const resend = () => api.admin.resendMail.mutate({ mailId: mail.id });
  return (
    <ListItem aside={MAIL_BADGES[mail.status]}>
      <p className="font-medium">{mail.subject}</p>
      <When iso={mail.createdAt} linkTo={mail.linkTo}>
        to {mail.recipient}
      </When>
      {mail.lastError && <p className="text-danger">{mail.lastError}</p>}
      {mail.status === "unconfirmed" && (
        <p>The mail server never said whether it took this mail. It may have arrived.</p>
      )}
      {mail.status !== "queued" && mail.status !== "sent" && (
        <ActionButton label="Send again" subject={mail.subject} run={resend} />
      )}
    </ListItem>
  );
}

export function AttentionCount({ count, mayHaveMore }: Attention) {
  const things = `${mayHaveMore ? "At least " : ""}${counted(count, "thing")}`;
  return (
    <Link
      href="/admin/attention"
      className={`flex items-center gap-3 rounded-xl p-4 text-sm font-semibold underline-offset-4 hover:underline ${count ? TONES.waiting : TONES.good}`}
    >
      <Icon name={count ? "alert" : "check"} />
      {count ? `${things} ${count === 1 ? "needs" : "need"} attention` : "Nothing needs attention"}
    </Link>
  );
}
