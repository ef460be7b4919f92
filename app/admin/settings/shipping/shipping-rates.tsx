"use client";

import { v4 as randomUuid } from "uuid";
import { useMoney } from "@/app/_hooks/use-shop";
import { api } from "@/app/_lib/client";
import { editableAmount } from "@/lib/money";
import { Amount, Pair, Select, Text } from "../../_form/controls";
import { EditableList, type EditorProps } from "../../_form/editable-list";
import { Form, useParsedForm } from "../../_form/form";
import { money, optional, required } from "../../_form/parsers";
import type { Choice, ShippingRate } from "../../_lib/types";
import { nameIn } from "../../_lib/words";

const ELSEWHERE = "Everywhere else";

interface Props {
  rates: ShippingRate[];
  countries: Choice[];
  currency: string;
}

export function ShippingRates({ rates, countries, currency }: Props) {
  const show = useMoney();
  const nameOf = ({ name, country }: ShippingRate) =>
    `${country ? nameIn(countries, country) : ELSEWHERE}: ${name}`;
  return (
    <EditableList<ShippingRate>
      title="Shipping rates"
      noun="rate"
      empty="There are no rates yet, so nothing that needs shipping can be bought."
      items={rates}
      currency={currency}
      create={() => ({
        id: randomUuid(),
        version: 0,
        name: "",
        country: null,
        price: 0,
        freeFrom: null,
      })}
      keyOf={(it) => it.id}
      nameOf={nameOf}
      edit={(props) => <RateForm {...props} countries={countries} />}
      remove={({ id }) => api.manage.removeShippingRate.mutate({ id })}
      describe={(it) => (
        <>
          <p className="font-medium">{nameOf(it)}</p>
          <p className="text-muted">
            {show(it.price, currency)}
            {it.freeFrom !== null && ` · free from ${show(it.freeFrom, currency)}`}
          </p>
        </>
      )}
    />
  );
}

function RateForm(props: EditorProps<ShippingRate> & { countries: Choice[] }) {
  const { item, countries, ...exits } = props;
  const { currency } = item;
  const { form, field } = useParsedForm(
    {
      name: item.name,
      country: item.country ?? "",
      price: item.version === 0 ? "" : editableAmount(item.price, currency),
      freeFrom: item.freeFrom === null ? "" : editableAmount(item.freeFrom, currency),
    },
    ({ country }, parse) => ({
      ...item,
      name: parse("name", required("Enter a name.")),
      country: country || null,
      price: parse("price", money(currency)),
      freeFrom: parse("freeFrom", optional(money(currency))),
    }),
  );
  return (
    <Form form={form} send={api.manage.saveShippingRate.mutate} {...exits}>
      <Text
        {...field("name")}
        label="Name"
        hint="As customers see it, such as Express."
        dir="auto"
      />
      <Select
        {...field("country")}
        label="Country"
        hint="A country's own rates replace those for everywhere else."
        none={ELSEWHERE}
        options={countries}
      />
      <Pair>
        <Amount {...field("price")} label="Price" currency={currency} />
        <Amount
          {...field("freeFrom")}
          label="Free from"
          hint="After any discount. Empty for never."
          currency={currency}
        />
      </Pair>
    </Form>
  );
}
