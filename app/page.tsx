import { notFound } from "next/navigation";
import { connection } from "next/server";
import { formatMoney } from "@/lib/money";
import { createPageCaller } from "@/server/trpc/page-caller";
import { AddToCart } from "./_components/add-to-cart";
import { CartBar } from "./_components/cart-bar";
import { Icon } from "./_components/icon";
import { Link } from "./_components/link";
import { Picture } from "./_components/picture";
import type { Product } from "./_lib/api";
import { getShop, notFoundIfRefused } from "./_lib/page-data";

const FIRST_ROW = 3;

export default async function CatalogPage(props: { searchParams: Promise<{ page?: string }> }) {
  await connection();
  const page = Number((await props.searchParams).page || 1);
  const caller = await createPageCaller();
  const [{ products, nextPage }, { locale }] = await Promise.all([
    caller.catalog.list({ page }).catch(notFoundIfRefused),
    getShop(),
  ]);
  if (page > 1 && products.length === 0) notFound();
  return (
    <>
      <h1 className="title sm:text-4xl">Good things, paid for once</h1>
      <p className="mt-3 max-w-xl text-muted">
        Double-click, reload or lose your connection while you pay. You get one order and one
        charge.
      </p>
      {products.length === 0 && (
        <p className="panel mt-8 p-10 text-center text-muted">Nothing is for sale yet.</p>
      )}
      <ul className="mt-8 grid gap-5 sm:grid-cols-2 lg:grid-cols-3">
        {products.map((product, index) => (
          <ProductCard key={product.id} {...product} locale={locale} isEager={index < FIRST_ROW} />
        ))}
      </ul>
      {(page > 1 || nextPage) && <Pages page={page} nextPage={nextPage} />}
      <CartBar />
    </>
  );
}

function Pages({ page, nextPage }: { page: number; nextPage: number | null }) {
  return (
    <nav
      aria-label="Catalog pages"
      className="mt-8 grid grid-cols-[1fr_auto_1fr] items-center gap-4"
    >
      {page > 1 && (
        <Link
          href={page === 2 ? "/" : `/?page=${page - 1}`}
          rel="prev"
          className="button-quiet justify-self-end"
        >
          Previous
        </Link>
      )}
      <p className="col-start-2 text-sm text-muted">Page {page}</p>
      {nextPage && (
        <Link href={`/?page=${nextPage}`} rel="next" className="button-quiet justify-self-start">
          Next
        </Link>
      )}
    </nav>
  );
}

function ProductCard({
  locale,
  isEager,
  ...product
}: Product & { locale: string; isEager: boolean }) {
  const { id, name, description, price, currency, stock, requiresShipping, pictureUrl } = product;
  return (
    <li className="panel relative flex flex-col overflow-hidden">
      <Picture url={pictureUrl} isEager={isEager} className="w-full" />
      <div className="flex flex-1 flex-col p-5">
        <div className="flex justify-between gap-3 font-semibold">
          <h2 className="wrap-anywhere">{name}</h2>
          <p className="tabular-nums">{formatMoney(price, currency, locale)}</p>
        </div>
        <p className="mt-1.5 flex-1 text-sm whitespace-pre-line text-muted wrap-anywhere">
          {description}
        </p>
        <p className="my-4 flex items-center gap-1.5 text-xs font-medium text-muted">
          <Icon name={requiresShipping ? "parcel" : "download"} className="size-4" />
          {requiresShipping ? "Shipped to you" : "Digital download"}
        </p>
        {stock !== null && stock > 0 && (
          <p className="absolute top-3 left-3 rounded-full bg-white px-2.5 py-1 text-xs font-medium">
            {stock} left
          </p>
        )}
        <AddToCart id={id} name={name} stock={stock} />
      </div>
    </li>
  );
}
