import { createHmac } from "node:crypto";
import ipaddr from "ipaddr.js";
import type { Config } from "../config";

/**
 * Names the network that a request came from, for rate limits, without keeping its address.
 * Each proxy appends the address that it saw, so only the last entries cannot be made up.
 */
export function clientHashOf(headers: Headers, config: Config): string {
  const hops = (headers.get("x-forwarded-for") ?? "").split(",");
  const hop = hops[Math.max(hops.length - config.limits.trustedProxies, 0)] ?? "";
  const network = networkOf(hop.trim());
  return createHmac("sha256", config.appSecret).update(`client ${network}`).digest("base64url");
}

function networkOf(hop: string): string {
  // Some proxies add the client's port, which is new for each connection.
  const text = hop.replace(/^\[(.*)\](:\d+)?$/, "$1").replace(/^([\d.]+):\d+$/, "$1");
  if (!ipaddr.isValid(text)) return "unknown";
  const address = ipaddr.process(text);
  // One IPv6 subscriber has a whole /64 to choose from.
  return address.toByteArray().slice(0, 8).join(".");
}
