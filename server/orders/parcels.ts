import { randomUUID } from "node:crypto";
import { and, eq, isNull, sql } from "drizzle-orm";
import { type Units, unitsOf, unitsToShip } from "@/lib/units";
import { readShop } from "../catalog/shop";
import type { Database } from "../db/client";
import { isAnyOf, onlyRow } from "../db/sql";
import type { Outbox } from "../mail/outbox";
import { preconditionFailed, Refusal } from "../refusal";
import { changeUnits, lockPaymentAndOrder } from "./lines";
import { parcelMail, parcelUndoneMail } from "./mails";
import { type Order, type OrderLine, type Parcel, parcels } from "./schema";

type Dependencies = { db: Database; outbox: Outbox };
type Tracking = Partial<Pick<Parcel, "carrier" | "trackingUrl">>;

export function readParcels(db: Database, orderIds: string[]) {
  return db
    .select()
    .from(parcels)
    .where(and(isAnyOf(parcels.orderId, orderIds), isNull(parcels.undoneAt)))
    .orderBy(parcels.createdAt);
}

export function presentParcel({ id, lines, carrier, trackingUrl, createdAt }: Parcel) {
  return { id, lines, carrier, trackingUrl, shippedAt: createdAt.toISOString() };
}

/** With no `lines` it holds all that is owed. A `parcelId` that is known ships nothing more. */
export function shipParcel(
  { db, outbox }: Dependencies,
  input: Tracking & { orderId: string; parcelId?: string; lines?: Units[] },
) {
  const { orderId, parcelId: id = randomUUID(), carrier, trackingUrl } = input;
  return db.transaction(async (tx) => {
    const { order, lines } = await lockPaymentAndOrder(tx, orderId);
    const [known] = await tx.select().from(parcels).where(eq(parcels.id, id));
    if (known?.orderId === orderId && !known.undoneAt) return presentParcel(known);
    if (known) throw preconditionFailed("parcel_id_used", "That parcel was undone. Reload.");

    checkShippable(order, lines);
    const contents = pack(lines, input.lines);
    const parcel = onlyRow(
      await tx
        .insert(parcels)
        .values({ id, orderId, lines: contents, carrier, trackingUrl })
        .returning(),
    );
    await changeUnits(tx, lines, (line) => {
      const quantity = unitsOf(contents, line.productId);
      return quantity > 0 ? { shipped: line.shipped + quantity } : undefined;
    });
    const unitsLeft = contents.reduce((left, it) => left - it.quantity, order.unitsToShip);
    const facts = { order: { ...order, unitsToShip: unitsLeft }, lines, shop: await readShop(tx) };
    await outbox.queue(tx, { ...parcelMail(outbox, facts, parcel), id });
    return presentParcel(parcel);
  });
}

function checkShippable(order: Order, lines: OrderLine[]): void {
  const refuse = (message: string) => preconditionFailed("not_shippable", message);
  if (order.status === "canceled") throw refuse("This order was canceled.");
  if (order.status === "pending") throw refuse("This order is not paid yet.");
  if (!order.requiresShipping) throw refuse("This order has no goods to ship.");
  if (order.chargedBack > 0) throw refuse("The bank has taken this payment back in a dispute.");
  if (order.unitsToShip > 0) return;
  throw refuse(
    lines.some((line) => line.shipped > 0)
      ? "All that this order is owed has been shipped already."
      : "This order's goods have been refunded, so there is nothing to ship.",
  );
}

function pack(lines: OrderLine[], wanted: Units[] | undefined): Units[] {
  const stranger = wanted?.find((it) => !lines.some((line) => line.productId === it.productId));
  if (stranger) {
    throw preconditionFailed("not_in_order", `“${stranger.productId}” is not in this order.`);
  }
  return lines.flatMap((line) => {
    const { productId, name } = line;
    const owed = unitsToShip(line);
    const quantity = wanted ? unitsOf(wanted, productId) : owed;
    if (quantity <= owed) return quantity > 0 ? [{ productId, quantity }] : [];
    const message = `This order is now owed ${owed} × ${name}, not ${quantity}. The rest were shipped or refunded.`;
    throw preconditionFailed("over_shippable", message);
  });
}

const parcelNotFound = () =>
  new Refusal("NOT_FOUND", "That parcel was not found.", { reason: "unknown_parcel" });

/** The receipt shows the change. There is no second mail. */
export async function setTracking(
  db: Database,
  { parcelId, ...tracking }: Required<Tracking> & { parcelId: string },
) {
  const [parcel] = await db
    .update(parcels)
    .set(tracking)
    .where(and(eq(parcels.id, parcelId), isNull(parcels.undoneAt)))
    .returning();
  if (!parcel) throw parcelNotFound();
  return presentParcel(parcel);
}

/** Its units are owed again, and a customer who has had its mail is told of the mistake. */
export function undoParcel({ db, outbox }: Dependencies, parcelId: string) {
  const isThis = eq(parcels.id, parcelId);
  return db.transaction(async (tx) => {
    const [parcel] = await tx.select().from(parcels).where(isThis);
    if (!parcel) throw parcelNotFound();
    const { order, lines } = await lockPaymentAndOrder(tx, parcel.orderId);
    const { count } = await tx
      .update(parcels)
      .set({ undoneAt: sql`now()` })
      .where(and(isThis, isNull(parcels.undoneAt)));
    if (count === 0) return { isUndone: true };

    await changeUnits(tx, lines, (line) => {
      const shipped = line.shipped - unitsOf(parcel.lines, line.productId);
      // A unit that was refunded as shipped, and never left, is one that was called off.
      const returned = Math.min(line.returned, shipped);
      return { shipped, returned, calledOff: line.calledOff + line.returned - returned };
    });
    if (!(await outbox.withdraw(tx, parcelId))) {
      const facts = { order, lines, shop: await readShop(tx) };
      await outbox.queue(tx, parcelUndoneMail(outbox, facts, parcel));
    }
    return { isUndone: true };
  });
}
