import { getServices } from "@/server/services";
import { findPicture } from "@/server/shop/catalog";
import { productId } from "@/server/trpc/inputs";

export async function GET(_: Request, { params }: { params: Promise<{ productId: string }> }) {
  const id = productId.safeParse((await params).productId);
  const picture = id.success && (await findPicture((await getServices()).db, id.data));
  if (!picture) return new Response("There is no such picture.", { status: 404 });
  return new Response(picture.bytes, {
    headers: {
      "Content-Type": picture.type,
      "Cache-Control": "public, max-age=3600",
      // An SVG that is opened directly could otherwise run scripts as the shop.
      "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
      "X-Content-Type-Options": "nosniff",
    },
  });
}
