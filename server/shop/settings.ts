import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";
import { shopSettings } from "./schema";

export type Shop = typeof shopSettings.$inferSelect;

export async function readShop(db: Database): Promise<Shop> {
  return onlyRow(await db.select().from(shopSettings));
}
