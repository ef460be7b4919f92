import type { IconName } from "@/app/_components/icon";
import type { Order } from "@/app/_lib/api";
import { describeDebitWait, rulesOf } from "@/lib/payment-methods";

/** The top of a receipt, and what to do next. An action with no `href` refills the cart. */
interface Summary {
  icon: IconName;
  colors: string;
  title: string;
  detail: string;
  action: { href?: string; label: string };
}

const WAITING_COLORS = "bg-wait-soft text-wait";

export function summarize(order: Order): Summary {
  if (order.status === "canceled") return summarizeCanceled(order);
  if (order.status === "pending" && !order.isProcessing) return summarizeUnsettled(order);
  const action =
    order.kind === "top_up"
      ? { href: "/wallet", label: "Go to your wallet" }
      : { href: "/", label: "Keep shopping" };
  return order.isProcessing
    ? { icon: "check", colors: WAITING_COLORS, action, ...describeAccepted(order) }
    : { icon: "check", colors: "bg-brand text-white", action, ...describePaid(order) };
}

/** Where an order was made, unless it came from a cart. */
const ownPageOf = ({ kind, lines }: Order) => (kind === "top_up" ? "/wallet" : lines[0]?.page);

function summarizeCanceled(order: Order): Summary {
  return {
    icon: "alert",
    colors: "bg-danger-soft text-danger",
    title: "This order was canceled",
    // Only the server knows whether money may have moved.
    detail: order.failureMessage ?? "",
    action: { href: ownPageOf(order), label: "Order again" },
  };
}

function summarizeUnsettled(order: Order): Summary {
  const { flow, name } = rulesOf(order.method);
  const href = ownPageOf(order) ?? "/checkout";
  const waiting = { colors: WAITING_COLORS, action: { href, label: "See your payment" } };
  if (!order.needsCustomer) {
    const detail = "There is no need to pay again. This page updates itself.";
    return { ...waiting, icon: "spinner", title: "We're confirming your payment", detail };
  }
  // The customer may have approved it, and Stripe not have heard yet.
  if (flow === "redirect") {
    const detail = `If you have approved the payment with ${name}, there is no need to pay again, and this page updates itself. If not, you can still finish or cancel it.`;
    return { ...waiting, icon: "alert", title: `We're waiting for ${name}`, detail };
  }
  return {
    ...waiting,
    icon: "alert",
    title: "Your bank needs you to confirm",
    detail: "This payment goes no further until you do. You can also cancel it there.",
    action: { href, label: "Confirm with your bank" },
  };
}

function describeAccepted({ kind, method }: Order) {
  const [noun, sequel] =
    kind === "top_up" ? ["top-up", "add your credit"] : ["order", "deliver your order"];
  return {
    title: `Your ${noun} is accepted`,
    detail: `${describeDebitWait(method)} Then we will ${sequel}. There is no need to pay again.`,
  };
}

function describePaid({ kind, total, refunded, chargedBack, parcels, unitsToShip }: Order) {
  if (chargedBack > 0) {
    return { title: "This payment was disputed", detail: "Your bank has taken it back from us." };
  }
  if (refunded > 0 && refunded >= total) {
    return { title: "This order was refunded", detail: "This is your receipt." };
  }
  const news = total === 0 ? "There was nothing to pay." : "Your payment went through.";
  const detail = `${news} This is your receipt.`;
  if (kind === "top_up") return { title: "Your credit has been added", detail };
  if (parcels.length === 0) return { title: "Thank you for your order", detail };
  const title = unitsToShip > 0 ? "Part of your order has shipped" : "Your order has shipped";
  return { title, detail };
}
