import type { Metadata } from "next";
import { Notice } from "@/app/_components/notice";
import {
  AlarmItem,
  ChargeItem,
  DisputeItem,
  MailItem,
  RefundItem,
} from "../_components/attention-items";
import { OrderList } from "../_components/order-list";
import { ListSection, Section } from "../_components/section";
import { requireStaff } from "../_lib/staff";

export const metadata: Metadata = { title: "Needs attention" };

export default async function AttentionPage() {
  const { admin } = await requireStaff("/admin/attention");
  const { charges, payments, refunds, disputes, alarms, mails, count, mayHaveMore } =
    await admin.attention();
  const holds = await admin.holds();
  return (
    <div className="space-y-6">
      <h1 className="title">Needs attention</h1>
      {count === 0 && (
        <Notice tone="good" title="Nothing needs attention">
          Stuck payments and refunds, disputes, alarms and undelivered mail would be listed here.
        </Notice>
      )}
      {mayHaveMore && (
        <p className="text-sm text-muted">A long list is cut off. More appears as you clear it.</p>
      )}
      <ListSection
        title="Charges to accept or refund"
        detail="These customers have paid, and have no order yet. Open each to decide."
      >
        {charges.map((it) => (
          <ChargeItem key={it.id} {...it} />
        ))}
      </ListSection>
      <ListSection title="Alarms" detail="The shop cannot put these right by itself.">
        {alarms
          .filter((it) => !it.isUnderReview)
          .map((it) => (
            <AlarmItem key={`${it.kind} ${it.subject}`} {...it} linkTo={it.orderId} />
          ))}
      </ListSection>
      <ListSection title="Open disputes" detail="Answer them in Stripe's dashboard.">
        {disputes.map((it) => (
          <DisputeItem key={it.id} {...it} linkTo={it.orderId} />
        ))}
      </ListSection>
      <ListSection
        title="Unfinished refunds"
        detail="Their amounts stay reserved. Do not refund them again, here or at Stripe."
      >
        {refunds.map((it) => (
          <RefundItem key={it.id} {...it} linkTo={it.orderId} />
        ))}
      </ListSection>
      {payments.length > 0 && (
        <Section
          title="Stuck payments"
          detail="These should have ended by now, or are debits that have taken twice their usual time. The shop keeps asking Stripe, and each timeline shows its answers."
        >
          <OrderList orders={payments} />
        </Section>
      )}
      <ListSection
        title="Undelivered mail"
        detail="Queued mail is tried again. Send the rest again, or correct the address on its order."
      >
        {mails.map((it) => (
          <MailItem key={it.id} {...it} linkTo={it.orderId} />
        ))}
      </ListSection>
      {holds.length > 0 && (
        <Section
          title="Holding stock or a code"
          detail="These are being paid for. After 5 minutes one gives way to any other buyer. To end it now, open it and cancel it."
        >
          <OrderList orders={holds} />
        </Section>
      )}
    </div>
  );
}
