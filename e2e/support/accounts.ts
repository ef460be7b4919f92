import { randomUUID } from "node:crypto";
import { saveStaffLogin } from "@/server/auth/staff";
import { connect } from "@/server/db/client";
import { type Customer, createCustomer } from "./customer";
import { databaseSettings } from "./database";
import { cleanEnvironment } from "./environment";
import { runProcess } from "./processes";

export const password = "correct horse battery";
export const uniqueEmail = () => `${randomUUID().slice(0, 8)}@example.com`;

export async function signUp(customer: Customer, email = uniqueEmail()): Promise<string> {
  const reply = await customer.auth("sign-up/email", { name: "", email, password });
  if (reply.status !== 200) throw new Error(`Signing up answered ${reply.status}: ${reply.text}`);
  return email;
}

export async function signIn(customer: Customer, email: string): Promise<Customer> {
  const reply = await customer.auth("sign-in/email", { email, password });
  if (reply.status !== 200) throw new Error(`Signing in answered ${reply.status}: ${reply.text}`);
  return customer;
}

/** Makes a staff login in a shop on PostgreSQL, and returns its email. */
export async function addStaff({ databaseUrl }: { databaseUrl: string }): Promise<string> {
  const email = uniqueEmail();
  const { db, close } = connect(databaseUrl, { poolSize: 1 });
  await saveStaffLogin(db, email, password).finally(close);
  return email;
}

/** The same through `npm run staff`. */
export async function runStaffCommand(
  shop: { databaseUrl: string },
  email = uniqueEmail(),
  typed = password,
): Promise<string> {
  const script = `echo "$PASSWORD" | "$0" --import tsx server/cli/staff.ts "$1"`;
  const env = cleanEnvironment({ ...databaseSettings(shop.databaseUrl), PASSWORD: typed });
  await runProcess("/bin/sh", ["-c", script, process.execPath, email], { env });
  return email;
}

export async function signedInStaff(shop: { url: string; databaseUrl: string }): Promise<Customer> {
  return signIn(createCustomer(shop.url), await addStaff(shop));
}
