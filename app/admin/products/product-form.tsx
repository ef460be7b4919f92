import { useRef } from "react";
import { Picture } from "@/app/_components/picture";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Inputs } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { chargeLimits, editableAmount } from "@/lib/money";
import { MAX_PICTURE_MEGABYTES, PICTURE_FORMATS, PICTURE_TYPES } from "@/lib/protocol";
import { Amount, Check, Labelled, Pair, Paragraphs, Select, Text } from "../_form/controls";
import type { EditorProps } from "../_form/editable-list";
import { Form, type Send, useParsedForm } from "../_form/form";
import { count, money, optional, type Parsed, required, text } from "../_form/parsers";
import type { ManagedProduct } from "../_lib/types";

const DELIVERIES = [
  { code: "shipped", name: "Shipped" },
  { code: "download", name: "Downloaded" },
];

/** The version makes the browser load a new picture, which it would otherwise take from memory. */
export const pictureOf = ({ pictureUrl, version }: ManagedProduct) => `${pictureUrl}?v=${version}`;

/** Such a price is allowed, since other goods or shipping can bring an order up to the minimum. */
export function useMinimumWarning(currency: string): (price: number) => string | undefined {
  const show = useMoney();
  const { min } = chargeLimits(currency);
  return (price) =>
    price > 0 && price < min
      ? `Under Stripe's minimum: an order must come to ${show(min, currency)} to be charged.`
      : undefined;
}

export function ProductForm({ item, ...exits }: EditorProps<ManagedProduct>) {
  const { form, field, send } = useProductForm(item);
  const warnOf = useMinimumWarning(item.currency);
  const price = money(item.currency)(form.watch("price"));
  return (
    <Form form={form} send={send} {...exits}>
      <Text {...field("name")} label="Name" dir="auto" />
      <Paragraphs {...field("description")} label="Description" />
      <Labelled
        label="Picture"
        hint={`${PICTURE_FORMATS}, up to ${MAX_PICTURE_MEGABYTES} MB. It is shown at 4:3.`}
        error={form.formState.errors.picture?.message}
      >
        {(wiring) => (
          <div className="flex items-center gap-3">
            {item.version > 0 && !form.watch("picture") && (
              <Picture url={pictureOf(item)} className="w-14 rounded-lg" />
            )}
            <input
              {...wiring}
              type="file"
              name="picture"
              accept={PICTURE_TYPES.join()}
              onChange={(event) => form.setValue("picture", event.target.files?.[0] ?? null)}
              className="w-full min-w-0 file:mr-3 file:h-11 file:cursor-pointer file:rounded-xl file:border file:border-ink/20 file:px-4 file:font-semibold"
            />
          </div>
        )}
      </Labelled>
      <Pair>
        <Amount
          {...field("price")}
          label="Price"
          hint={"value" in price ? warnOf(price.value) : undefined}
          currency={item.currency}
        />
        <Text {...field("stock")} label="Stock" hint="Empty for unlimited." inputMode="numeric" />
      </Pair>
      <Select {...field("delivery")} label="Delivery" options={DELIVERIES} />
      {form.watch("delivery") === "download" && (
        <Text
          {...field("downloadUrl")}
          label="Download link"
          hint="Shown only to customers who have paid."
          inputMode="url"
        />
      )}
      <Check {...field("isArchived")} label="Archived, and so not for sale" />
    </Form>
  );
}

type ProductEdit = Inputs["manage"]["saveProduct"] & { picture: File | null };

function useProductForm(item: EditorProps<ManagedProduct>["item"]) {
  const { id, currency } = item;
  // The picture is sent after the product and can fail alone, so the next save needs the new version.
  const base = useRef({ version: item.version, stockSeen: item.stock });
  const { form, field } = useParsedForm(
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
      downloadUrl: delivery === "shipped" ? item.downloadUrl : parse("downloadUrl", optional(text)),
    }),
  );

  const send: Send<ProductEdit> = async ({ picture, ...product }, options) => {
    if (product.version === base.current.version) {
      const { version } = await api.manage.saveProduct.mutate(product, options);
      base.current = { version, stockSeen: product.stock };
    }
    if (picture) await sendPicture(id, picture);
  };
  return { form, field, send };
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
