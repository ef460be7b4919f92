import { randomUUID } from "node:crypto";

export type RequestOptions = {
  /** Another server of the same shop. */
  url?: string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
};

// biome-ignore lint/suspicious/noExplicitAny: tests assert on whatever really came over the wire
type Json = any;

export type Reply = {
  status: number;
  headers: Headers;
  text: string;
  /** The procedure's output, if it succeeded. */
  data: Json;
  /** tRPC's `{ message, code, data }`, if it failed. */
  error: Json;
};

type Tokenizer = { createToken(card?: string): string | Promise<string> };
type Purchase = { productId?: string; quantity?: number; card?: string };

export type Customer = ReturnType<typeof createCustomer>;

/** One customer's browser, without the browser: cookies, and tRPC over plain HTTP. */
export function createCustomer(shopUrl: string) {
  const jar = new Map<string, string>();
  const cookie = () => cookieHeader(jar);

  async function send(path: string, init: RequestInit, options: RequestOptions): Promise<Reply> {
    const headers = new Headers(init.headers);
    if (jar.size > 0) headers.set("cookie", cookie());
    for (const [name, value] of Object.entries(options.headers ?? {})) headers.set(name, value);
    const url = `${options.url ?? shopUrl}/api/${path}`;
    const response = await fetch(url, { ...init, headers, signal: options.signal });
    storeCookies(jar, response.headers);
    return readReply(response);
  }

  function query(path: string, input?: unknown, options: RequestOptions = {}) {
    const search = input === undefined ? "" : `?input=${encodeURIComponent(JSON.stringify(input))}`;
    return send(`trpc/${path}${search}`, { method: "GET" }, options);
  }

  function post(path: string, input: unknown, options: RequestOptions) {
    const headers = { "content-type": "application/json" };
    return send(path, { method: "POST", headers, body: JSON.stringify(input) }, options);
  }

  const mutate = (path: string, input: unknown, options: RequestOptions = {}) =>
    post(`trpc/${path}`, input, options);

  /** One of better-auth's endpoints, which want the Origin that a browser sends. */
  const auth = (path: string, input: unknown, options: RequestOptions = {}) =>
    post(`auth/${path}`, input, {
      ...options,
      headers: { origin: options.url ?? shopUrl, ...options.headers },
    });

  /** Puts a product in the cart and tokenizes a card. Returns the input for `checkout.pay`. */
  async function prepareCheckout(simulator: Tokenizer, purchase: Purchase = {}) {
    const { productId = "field-guide", quantity = 1, card } = purchase;
    const cart = await mutate("cart.setItem", { productId, quantity });
    if (cart.status !== 200) throw new Error(`cart.setItem answered ${cart.status}: ${cart.text}`);
    return {
      idempotencyKey: randomUUID() as string,
      cartId: cart.data.id as string,
      expectedTotal: cart.data.total as number,
      email: "customer@example.com",
      confirmationToken: await simulator.createToken(card),
    };
  }

  return { query, mutate, auth, cookie, prepareCheckout };
}

export function cookieHeader(jar: Map<string, string>): string {
  return [...jar].map(([name, value]) => `${name}=${value}`).join("; ");
}

export function storeCookies(jar: Map<string, string>, headers: Headers): void {
  for (const header of headers.getSetCookie()) {
    const [, name, value] = header.match(/^([^=]+)=([^;]*)/) ?? [];
    if (!name) continue;
    // A server deletes a cookie by sending it again with no value.
    if (value) jar.set(name, value);
    else jar.delete(name);
  }
}

async function readReply(response: Response): Promise<Reply> {
  const { status, headers } = response;
  const text = await response.text();
  const body = text && headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
  return { status, headers, text, data: body?.result?.data, error: body?.error };
}
