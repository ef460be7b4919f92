import { describeShortage } from "@/app/_hooks/use-cart";
import type { Quote } from "@/app/_lib/api";
import { contentsOf } from "./repeat-purchase";
import type { ShownQuote } from "./use-quote";

type Money = (amount: number, currency: string) => string;
type Shown = Omit<ShownQuote, "quoteKey">;

const TAX = "Tax";

/**
 * What has changed that the customer did not change on this page, between the quotes that it has
 * shown, oldest first. Each sentence ends in an amount of the last quote, so none can go stale.
 */
export function describeChanges(shown: Shown[], money: Money) {
  const [now, ...earlier] = shown.toReversed();
  if (!now) return null;
  const goods = describeGoods(now.quote, earlier, money);
  const sentences = [...goods, ...describeAmounts(now, earlier, money)];
  if (sentences.length === 0) return null;
  return { title: goods.length > 0 ? "Your cart has changed" : "A price has changed", sentences };
}

function describeGoods(now: Quote, earlier: Shown[], money: Money): string[] {
  const contents = contentsOf(now.lines);
  const before = earlier.find((it) => contentsOf(it.quote.lines) !== contents)?.quote;
  if (!before) return [];
  const lineIn = ({ lines }: Quote, id: string) => lines.find((it) => it.productId === id);

  const sentences: string[] = [];
  for (const line of before.lines) {
    const quantity = lineIn(now, line.productId)?.quantity ?? 0;
    // The page itself asks the customer to cut a line that cannot be bought.
    if (quantity === line.quantity || (quantity < line.quantity && describeShortage(line)))
      continue;
    sentences.push(
      quantity === 0
        ? `${line.name} was removed.`
        : `The quantity of ${line.name} went from ${line.quantity} to ${quantity}.`,
    );
  }
  for (const { productId, name, quantity } of now.lines) {
    if (!lineIn(before, productId)) sentences.push(`${name} was added (quantity ${quantity}).`);
  }
  if (sentences.length > 0 && before.subtotal !== now.subtotal) {
    const [from, to] = [before, now].map((it) => money(it.subtotal, it.currency));
    sentences.push(`The subtotal went from ${from} to ${to}.`);
  }
  return sentences;
}

/** Each amount, keyed by the choices that it depends on, so that the customer's own edits are not reported. */
function amountsOf({ quote, choices }: Shown) {
  const { address, shippingRateId } = choices;
  const { lines, discountCode } = quote;
  const goods = [contentsOf(lines), discountCode];
  const amounts = new Map<string, { name: string; amount: number }>();
  const add = (name: string, amount: number, ...key: unknown[]) =>
    amounts.set(JSON.stringify(key), { name, amount });

  for (const line of lines) add(line.name, line.unitPrice, "price", line.productId);
  if (discountCode) add(`The discount from ${discountCode}`, quote.discount, "discount", goods);
  if (quote.shippingRate) {
    add("Shipping", quote.shipping, "shipping", goods, address?.country, shippingRateId);
  }
  if (!quote.isTaxIncluded) add(TAX, quote.tax, "tax", goods, address, shippingRateId);
  return amounts;
}

function describeAmounts(now: Shown, earlier: Shown[], money: Money): string[] {
  const { currency } = now.quote;
  const history = earlier.map((it) => ({ amounts: amountsOf(it), currency: it.quote.currency }));
  const changes = [...amountsOf(now)].flatMap(([key, { name, amount }]) => {
    for (const then of history) {
      const was = then.amounts.get(key)?.amount;
      if (was === undefined || (was === amount && then.currency === currency)) continue;
      return { name, from: money(was, then.currency), to: money(amount, currency) };
    }
    return [];
  });
  // Tax changes with every other amount, so it is reported only if nothing else changed.
  return changes
    .filter(({ name }) => name !== TAX || changes.length === 1)
    .map(({ name, from, to }) => `${name} went from ${from} to ${to}.`);
}
