"use client";

import { useRouter } from "next/navigation";
import { useState } from "react";
import type { Shop } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { Check, Select, Text } from "../_form/controls";
import { Form } from "../_form/form";
import { exchangeRate, optional, text } from "../_form/typed";
import { useForm } from "../_form/use-form";
import type { Choice } from "../_lib/types";
import { CurrencyChange } from "./currency-change";

interface Props {
  shop: Shop;
  currencies: Choice[];
  /** Without any, a change of currency needs no exchange rate. */
  hasPrices: boolean;
}

export function ShopForm({ shop, currencies, hasPrices }: Props) {
  const router = useRouter();
  // Not the prop, which a refresh could move to a version that this form has not shown.
  const [saved, setSaved] = useState({ version: shop.version, currency: shop.currency });
  const form = useForm({
    initial: {
      name: shop.name,
      currency: shop.currency,
      exchangeRate: "",
      pricesIncludeTax: shop.pricesIncludeTax,
      termsUrl: shop.termsUrl ?? "",
      refundPolicyUrl: shop.refundPolicyUrl ?? "",
      contactUrl: shop.contactUrl ?? "",
    },
    read: (values, parse) => ({
      ...values,
      version: saved.version,
      exchangeRate:
        values.currency !== saved.currency && (hasPrices || values.exchangeRate)
          ? parse("exchangeRate", exchangeRate)
          : undefined,
      termsUrl: parse("termsUrl", optional(text)),
      refundPolicyUrl: parse("refundPolicyUrl", optional(text)),
      contactUrl: parse("contactUrl", optional(text)),
    }),
    send: (input, options) => api.manage.saveShop.mutate(input, options).then(setSaved),
    onSaved: router.refresh,
  });
  const { currency } = form.values;
  const rate = form.text("exchangeRate");
  // The server asks for a rate after all if a first price was saved since the page loaded.
  const asksForRate = Boolean(hasPrices || rate.error || rate.value);

  return (
    <Form form={form}>
      <Text {...form.text("name")} label="Name" dir="auto" />
      <Select
        {...form.text("currency")}
        onChange={(it) => form.set({ currency: it, exchangeRate: "" })}
        label="Currency"
        options={currencies}
      />
      {currency !== saved.currency && (
        <CurrencyChange from={saved.currency} to={currency} rate={asksForRate ? rate : undefined} />
      )}
      <Check {...form.flag("pricesIncludeTax")} label="Prices include tax" />
      <Text {...form.text("termsUrl")} label="Link to the terms" inputMode="url" />
      <Text {...form.text("refundPolicyUrl")} label="Link to the refund policy" inputMode="url" />
      <Text
        {...form.text("contactUrl")}
        label="Link for contact"
        hint="A page, or mailto: and an address. Any link can be left empty."
        inputMode="url"
      />
    </Form>
  );
}
