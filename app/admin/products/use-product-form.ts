import { useRef } from "react";
import { useForm } from "react-hook-form";
import type { Inputs } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { editableAmount } from "@/lib/money";
import { MAX_PICTURE_MEGABYTES } from "@/lib/protocol";
import type { EditorProps } from "../_form/editable-list";
import type { Send } from "../_form/form";
import type { Parsed } from "../_form/parsers";
import { count, money, optional, parsedBy, required, text } from "../_form/parsers";
import type { ManagedProduct } from "../_lib/types";

type ProductEdit = Inputs["manage"]["saveProduct"] & { picture: File | null };

export function useProductForm(item: EditorProps<ManagedProduct>["item"]) {
  const { id, currency } = item;
  // The picture is sent after the product and can fail alone, so the next save needs the new version.
  const base = useRef({ version: item.version, stockSeen: item.stock });
  const form = useForm(
    parsedBy(
      {
        name: item.name,
        description: item.description,
        picture: null as File | null,
        price: item.version === 0 ? "" : editableAmount(item.price, currency),
        stock: String(item.stock ?? ""),
        delivery: item.requiresShipping ? "shipped" : "download",
        downloadUrl: item.downloadUrl ?? "",
        isArchived: item.isArchived,
      },
      ({ delivery, ...values }, parse) => ({
        ...{ ...values, ...base.current, id, currency },
        name: parse("name", required("Enter a name.")),
        picture: parse("picture", checkPicture),
        price: parse("price", money(currency)),
        stock: parse("stock", optional(count)),
        requiresShipping: delivery === "shipped",
        // Customers who bought it as a download keep the link.
        downloadUrl:
          delivery === "shipped" ? item.downloadUrl : parse("downloadUrl", optional(text)),
      }),
    ),
  );

  const send: Send<ProductEdit> = async ({ picture, ...product }, options) => {
    if (product.version === base.current.version) {
      const { version } = await api.manage.saveProduct.mutate(product, options);
      base.current = { version, stockSeen: product.stock };
    }
    if (picture) await sendPicture(id, picture);
  };
  return { form, send };
}

/** Enough for the largest picture on a slow uplink. */
const UPLOAD_TIMEOUT_MS = 120_000;
const TOO_LARGE = `Choose a picture of at most ${MAX_PICTURE_MEGABYTES} MB.`;

const checkPicture = (file: File | null): Parsed<File | null> =>
  file && file.size > MAX_PICTURE_MEGABYTES * 1e6 ? { error: TOO_LARGE } : { value: file };

/** A refusal is thrown in the shape of a procedure's, which forms know how to show. */
async function sendPicture(productId: string, file: File): Promise<void> {
  const url = `/api/admin/pictures/${encodeURIComponent(productId)}`;
  const signal = AbortSignal.timeout(UPLOAD_TIMEOUT_MS);
  const response = await fetch(url, { method: "PUT", body: file, signal });
  if (response.status === 204) return;
  // A proxy with a lower limit answers with a page of its own.
  const { message, reason } =
    response.status === 413
      ? await response.json().catch(() => ({ message: "It is too large.", reason: "proxy" }))
      : await response.json();
  const fieldErrors = { picture: `The product is saved, but not this picture. ${message}` };
  const data = { code: reason, httpStatus: response.status, fieldErrors };
  throw Object.assign(new Error(message), { data });
}
