import assert from "node:assert/strict";
import type { Customer } from "@/e2e/support/customer";
import { timed } from "../measure";
import { fillCart } from "../purchase";
import { REGULAR } from "./fill";
import { daysAgo, type Probes, type Stage } from "./stage";

export function pageProbes(stage: Stage): Probes {
  const { shop, staff, regular, stranger, anyOrder, shippedOrder, regularsOrder, regularsParcel } =
    stage;

  async function load(who: Customer, path: string, status = 200): Promise<number> {
    const { result, ms } = await timed(async () => {
      const headers = { cookie: who.cookie() };
      const response = await fetch(shop.url + path, { headers, redirect: "manual" });
      return { status: response.status, html: await response.text() };
    });
    assert.equal(result.status, status, `${path} answered ${result.status}`);
    // A page that fails after its first bytes keeps its status, and sends the error's digest.
    assert(status !== 200 || !/digest\\*":\\*"\d/.test(result.html), `${path} failed to render`);
    return ms;
  }
  const plain = (who: Customer, paths: string[]) =>
    Object.fromEntries(paths.map((path) => [path, () => load(who, path)]));
  const withCart = (path: string) => async () => {
    await fillCart(regular, ["field-guide"]);
    return load(regular, path);
  };

  return {
    ...plain(stranger, [
      "/account/sign-in",
      "/account/sign-up",
      "/account/forgot",
      "/account/reset",
      "/account/reset/done",
    ]),
    ...plain(regular, ["/", "/account", "/wallet", "/orders", "/admin/staff-only"]),
    "/cart": withCart("/cart"),
    "/checkout": withCart("/checkout"),
    "/orders/[id]": () => load(regular, `/orders/${regularsOrder().orderId}`),
    "/orders/[id], with a parcel": () => load(regular, `/orders/${regularsParcel().orderId}`),
    "/payments/[token]": () => load(stranger, `/payments/${stage.returnToken()}`),
    "/inbox, which production refuses": () => load(stranger, "/inbox", 404),
    ...plain(staff, [
      "/admin",
      "/admin/attention",
      "/admin/debits",
      "/admin/to-ship",
      "/admin/products",
      "/admin/credit",
      "/account/two-factor",
    ]),
    "/admin, all time": () => load(staff, "/admin?from=&to="),
    "/admin, 90 days": () => load(staff, `/admin?from=${daysAgo(189)}&to=${daysAgo(100)}`),
    "/admin, searching for a common surname": () => load(staff, "/admin?q=Smith"),
    ...plain(
      staff,
      ["", "/tax", "/shipping", "/codes"].map((tab) => `/admin/settings${tab}`),
    ),
    "/admin, searching for the regular": () => load(staff, `/admin?q=${REGULAR}`),
    "/admin/orders/[id]": () => load(staff, `/admin/orders/${anyOrder().orderId}`),
    "/admin/orders/[id], with a parcel": () =>
      load(staff, `/admin/orders/${shippedOrder().orderId}`),
  };
}
