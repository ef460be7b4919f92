import { describeShortage } from "@/app/_hooks/use-cart";
import type { Quote } from "@/app/_lib/api";

interface Standing {
  isUpdating: boolean;
  /** How to confirm a second order of the same things, while the customer has not. */
  repeatAdvice: string | undefined;
}

/** Why a wallet's sheet must not open, if it must not. */
export function findObstacle(quote: Quote, { isUpdating, repeatAdvice }: Standing) {
  if (isUpdating) return "We're updating your total. Try again in a moment.";
  if (quote.lines.some(describeShortage)) return "Change the marked items first.";
  if (quote.problems.discountCode) return "Correct or remove your discount code first.";
  return repeatAdvice && `You bought this within the last hour. To buy it again, ${repeatAdvice}.`;
}
