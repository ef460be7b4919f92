"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useState } from "react";
import { useForm } from "react-hook-form";
import { Link } from "@/app/_components/link";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Shop } from "@/app/_lib/api";
import { api, messageOf } from "@/app/_lib/client";
import { useTRPC } from "@/app/_lib/use-trpc";
import { Check, Select, Text } from "../_form/controls";
import { Form } from "../_form/form";
import { exchangeRate, optional, parsedBy, text } from "../_form/parsers";
import type { Choice } from "../_lib/types";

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
  const form = useForm(
    parsedBy(
      {
        name: shop.name,
        currency: shop.currency,
        exchangeRate: "",
        pricesIncludeTax: shop.pricesIncludeTax,
        termsUrl: shop.termsUrl ?? "",
        refundPolicyUrl: shop.refundPolicyUrl ?? "",
        contactUrl: shop.contactUrl ?? "",
      },
      (values, parse) => ({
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
    ),
  );
  const { control } = form;
  const [currency, rate] = form.watch(["currency", "exchangeRate"]);
  // The server asks for a rate after all if a first price was saved since the page loaded.
  const asksForRate = Boolean(hasPrices || form.formState.errors.exchangeRate || rate);

  return (
    <Form
      form={form}
      send={(input, options) => api.manage.saveShop.mutate(input, options).then(setSaved)}
      onSaved={router.refresh}
    >
      <Text control={control} name="name" label="Name" dir="auto" />
      <Select
        control={control}
        name="currency"
        rules={{ onChange: () => form.resetField("exchangeRate") }}
        label="Currency"
        options={currencies}
      />
      {currency !== saved.currency && (
        <CurrencyChange from={saved.currency} to={currency}>
          {asksForRate && (
            <>
              <Text
                control={control}
                name="exchangeRate"
                label={`Exchange rate: 1 ${saved.currency.toUpperCase()} in ${currency.toUpperCase()}`}
                inputMode="decimal"
              />
              <ConversionPreview from={saved.currency} to={currency} typedRate={rate} />
            </>
          )}
        </CurrencyChange>
      )}
      <Check control={control} name="pricesIncludeTax" label="Prices include tax" />
      <Text control={control} name="termsUrl" label="Link to the terms" inputMode="url" />
      <Text
        control={control}
        name="refundPolicyUrl"
        label="Link to the refund policy"
        inputMode="url"
      />
      <Text
        control={control}
        name="contactUrl"
        label="Link for contact"
        hint="A page, or mailto: and an address. Any link can be left empty."
        inputMode="url"
      />
    </Form>
  );
}

interface Conversion {
  from: string;
  to: string;
}

function CurrencyChange({ from, to, children }: Conversion & { children: ReactNode }) {
  return (
    <div className="space-y-3 rounded-xl bg-wait-soft p-4">
      {children}
      <p>
        Existing store credit stays in {from.toUpperCase()} and cannot be spent once the shop sells
        in {to.toUpperCase()}, so refund it first.{" "}
        <Link href="/admin/credit" className="link">
          See who holds credit
        </Link>
      </p>
    </div>
  );
}

function ConversionPreview({ from, to, typedRate }: Conversion & { typedRate: string }) {
  const show = useMoney();
  const rate = exchangeRate(typedRate);
  const { data, error } = useQuery(
    useTRPC().manage.previewConversion.queryOptions(
      "value" in rate ? { from, to, exchangeRate: rate.value } : skipToken,
      { retry: false, networkMode: "always" },
    ),
  );
  const problem = error && (error.data?.fieldErrors?.exchangeRate ?? messageOf(error));
  return (
    <>
      <p aria-live="polite" className="font-semibold">
        {data
          ? `A price of ${show(data.before, from)} becomes ${show(data.after, to)}.`
          : (problem ?? "Enter the rate to see an example.")}
      </p>
      <p>Saving converts every price, shipping rate and fixed discount.</p>
    </>
  );
}
