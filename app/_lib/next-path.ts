const BASE = "http://shop.invalid";

/** An account page's address, which leads on to `next` afterwards. */
export function accountPath(page: "sign-in" | "sign-up" | "forgot", next: string): string {
  return `/account/${page}?${new URLSearchParams({ next })}`;
}

/** Anyone can write a link to the sign-in page, so it leads only to a path on this site. */
export function safeNextPath(next: unknown): string {
  // Parsed as a browser would, which reads `/\host` and `/<tab>/host` as other sites.
  const url = typeof next === "string" && next.startsWith("/") ? URL.parse(next, BASE) : null;
  // `/.//host` is ours, but its path on its own is not.
  if (url?.origin !== BASE || url.pathname.startsWith("//")) return "/account";
  return url.pathname + url.search;
}

export interface NextProps {
  searchParams: Promise<{ next?: string | string[] }>;
}

export async function readNext({ searchParams }: NextProps): Promise<string> {
  return safeNextPath((await searchParams).next);
}
