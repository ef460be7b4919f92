"use client";

import { v4 as randomUuid } from "uuid";
import { Badge } from "@/app/_components/badge";
import { Picture } from "@/app/_components/picture";
import { useMoney } from "@/app/_hooks/use-shop";
import { EditableList } from "../_form/editable-list";
import type { ManagedProduct } from "../_lib/types";
import { ProductForm, pictureOf, useMinimumWarning } from "./product-form";

const blank = (): ManagedProduct => ({
  ...{ id: randomUuid(), version: 0, name: "", description: "", price: 0, pictureUrl: "" },
  ...{ stock: null, unitsStocked: 0, position: 0 },
  ...{ requiresShipping: true, downloadUrl: null, isArchived: false },
});

export function Products({ products, currency }: { products: ManagedProduct[]; currency: string }) {
  const show = useMoney();
  const warnOf = useMinimumWarning(currency);
  return (
    <EditableList
      title="Products"
      noun="product"
      empty="There are no products yet."
      items={products}
      currency={currency}
      create={blank}
      keyOf={(it) => it.id}
      nameOf={(it) => it.name}
      edit={(props) => <ProductForm {...props} />}
      describe={(it) => (
        <div className="flex items-center gap-3">
          <Picture url={pictureOf(it)} className="w-14 rounded-lg" />
          <div className="min-w-0 space-y-1">
            <p className="font-medium">
              <bdi>{it.name}</bdi> {it.isArchived && <Badge tone="quiet">Archived</Badge>}
            </p>
            <p className="text-muted">
              {show(it.price, currency)} · {it.requiresShipping ? "shipped" : "download"} ·{" "}
              {it.stock === null ? "unlimited" : `${it.stock.toLocaleString("en-US")}\u00a0left`}
            </p>
            {warnOf(it.price) && <p className="text-wait">{warnOf(it.price)}</p>}
          </div>
        </div>
      )}
    />
  );
}
