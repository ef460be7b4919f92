"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { Link } from "@/app/_components/link";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Shop } from "@/app/_lib/api";
import { api, fieldErrorsOf, messageOf } from "@/app/_lib/client";
import { Check, Select, Text } from "../_form/controls";
import { Form, useParsedForm } from "../_form/form";
import { exchangeRate, optional, text } from "../_form/parsers";
import type { Choice } from "../_lib/types";
import { MethodChoices } from "./method-choices";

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
  const { form, field } = useParsedForm(
    {
      name: shop.name,
      currency: shop.currency,
      exchangeRate: "",
      pricesIncludeTax: shop.pricesIncludeTax,
      paymentMethods: shop.paymentMethods,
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
  );
  const [currency, rate] = form.watch(["currency", "exchangeRate"]);
  // The server asks for a rate after all if a first price was saved since the page loaded.
  const asksForRate = Boolean(hasPrices || form.formState.errors.exchangeRate || rate);

  function onCurrencyChange() {
    form.setValue("exchangeRate", "");
    form.clearErrors(["exchangeRate", "paymentMethods"]);
  }

  return (
    <Form
      form={form}
      send={(input, options) => api.manage.saveShop.mutate(input, options).then(setSaved)}
      onSaved={router.refresh}
    >
      <Text {...field("name")} label="Name" dir="auto" />
      <Select {...field("currency", onCurrencyChange)} label="Currency" options={currencies} />
      {currency !== saved.currency && (
        <div className="space-y-3 rounded-xl bg-wait-soft p-4">
          {asksForRate && (
            <>
              <Text
                {...field("exchangeRate")}
                label={`Exchange rate: 1 ${saved.currency.toUpperCase()} in ${currency.toUpperCase()}`}
                inputMode="decimal"
              />
              <ConversionPreview from={saved.currency} to={currency} typedRate={rate} />
            </>
          )}
          <p>
            Existing store credit stays in {saved.currency.toUpperCase()} and cannot be spent once
            the shop sells in {currency.toUpperCase()}, so refund it first.{" "}
            <Link href="/admin/credit" className="link">
              See who holds credit
            </Link>
          </p>
        </div>
      )}
      <Check {...field("pricesIncludeTax")} label="Prices include tax" />
      <MethodChoices {...field("paymentMethods")} currency={currency} />
      <Text {...field("termsUrl")} label="Link to the terms" inputMode="url" />
      <Text {...field("refundPolicyUrl")} label="Link to the refund policy" inputMode="url" />
      <Text
        {...field("contactUrl")}
        label="Link for contact"
        hint="A page, or mailto: and an address. Any link can be left empty."
        inputMode="url"
      />
    </Form>
  );
}

function ConversionPreview({
  from,
  to,
  typedRate,
}: {
  from: string;
  to: string;
  typedRate: string;
}) {
  const show = useMoney();
  const rate = exchangeRate(typedRate);
  const input = "value" in rate && { from, to, exchangeRate: rate.value };
  const { data, error } = useQuery({
    queryKey: ["conversion", input],
    queryFn: input ? () => api.manage.previewConversion.query(input) : skipToken,
    retry: false,
    networkMode: "always",
  });
  const problem = error && (fieldErrorsOf(error)?.exchangeRate ?? messageOf(error));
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
