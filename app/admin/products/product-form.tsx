import { Picture } from "@/app/_components/picture";
import { MAX_PICTURE_MEGABYTES, PICTURE_FORMATS, PICTURE_TYPES } from "@/lib/pictures";
import { Amount, Check, Labelled, Pair, Paragraphs, Select, Text } from "../_form/controls";
import type { EditorProps } from "../_form/editable-list";
import { Form } from "../_form/form";
import type { ProductRow } from "../_lib/types";
import { useProductForm } from "./use-product-form";

const DELIVERIES = [
  { code: "shipped", name: "Shipped" },
  { code: "download", name: "Downloaded" },
];

/** Within one page's life, a browser does not ask again for an address that it has shown. */
export const pictureOf = ({ pictureUrl, version }: ProductRow) => `${pictureUrl}?v=${version}`;

export function ProductForm(props: EditorProps<ProductRow>) {
  const { item, onCancel } = props;
  const form = useProductForm(props);
  return (
    <Form form={form} onCancel={onCancel}>
      <Text {...form.text("name")} label="Name" dir="auto" />
      <Paragraphs {...form.text("description")} label="Description" />
      <Labelled
        label="Picture"
        hint={`${PICTURE_FORMATS}, up to ${MAX_PICTURE_MEGABYTES} MB. It is shown at 4:3.`}
        error={form.errors.picture}
      >
        {(wiring) => (
          <div className="flex items-center gap-3">
            {item.version > 0 && !form.values.picture && (
              <Picture url={pictureOf(item)} className="w-14 rounded-lg" />
            )}
            <input
              {...wiring}
              type="file"
              accept={PICTURE_TYPES.join()}
              onChange={(event) => form.set({ picture: event.target.files?.[0] ?? null })}
              className="w-full min-w-0 file:mr-3 file:h-11 file:cursor-pointer file:rounded-xl file:border file:border-ink/20 file:px-4 file:font-semibold"
            />
          </div>
        )}
      </Labelled>
      <Pair>
        <Amount {...form.text("price")} label="Price" currency={item.currency} />
        <Text
          {...form.text("stock")}
          label="Stock"
          hint="Empty for unlimited."
          inputMode="numeric"
        />
      </Pair>
      <Select {...form.text("delivery")} label="Delivery" options={DELIVERIES} />
      {form.values.delivery === "download" && (
        <Text
          {...form.text("downloadUrl")}
          label="Download link"
          hint="Shown only to customers who have paid."
          inputMode="url"
        />
      )}
      <Check {...form.flag("isArchived")} label="Archived, and so not for sale" />
    </Form>
  );
}
