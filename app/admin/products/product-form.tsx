import { Picture } from "@/app/_components/picture";
import { useMoney } from "@/app/_hooks/use-shop";
import { chargeLimits } from "@/lib/money";
import { MAX_PICTURE_MEGABYTES, PICTURE_FORMATS, PICTURE_TYPES } from "@/lib/protocol";
import { Amount, Check, Labelled, Pair, Paragraphs, Select, Text } from "../_form/controls";
import type { EditorProps } from "../_form/editable-list";
import { Form } from "../_form/form";
import { money } from "../_form/parsers";
import type { ManagedProduct } from "../_lib/types";
import { useProductForm } from "./use-product-form";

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
      ? `Under Stripe's minimum: an order must come to ${show(min, currency)} to be paid by card.`
      : undefined;
}

export function ProductForm({ item, onSaved, onCancel }: EditorProps<ManagedProduct>) {
  const { form, send } = useProductForm(item);
  const { control } = form;
  const warnOf = useMinimumWarning(item.currency);
  const price = money(item.currency)(form.watch("price"));
  return (
    <Form form={form} send={send} onSaved={onSaved} onCancel={onCancel}>
      <Text control={control} name="name" label="Name" dir="auto" />
      <Paragraphs control={control} name="description" label="Description" />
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
          control={control}
          name="price"
          label="Price"
          hint={"value" in price ? warnOf(price.value) : undefined}
          currency={item.currency}
        />
        <Text
          control={control}
          name="stock"
          label="Stock"
          hint="Empty for unlimited."
          inputMode="numeric"
        />
      </Pair>
      <Select control={control} name="delivery" label="Delivery" options={DELIVERIES} />
      {form.watch("delivery") === "download" && (
        <Text
          control={control}
          name="downloadUrl"
          label="Download link"
          hint="Shown only to customers who have paid."
          inputMode="url"
        />
      )}
      <Check control={control} name="isArchived" label="Archived, and so not for sale" />
    </Form>
  );
}
