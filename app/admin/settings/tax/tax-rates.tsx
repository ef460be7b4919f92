"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { api, messageOf } from "@/app/_lib/client";
import { Check, Pair, Select, Text } from "../../_form/controls";
import { EditableList, type EditorProps } from "../../_form/editable-list";
import { Form, useParsedForm } from "../../_form/form";
import { editablePercent, percent, required } from "../../_form/parsers";
import type { Choice, TaxRate } from "../../_lib/types";
import { nameIn } from "../../_lib/words";

const BLANK: TaxRate = {
  ...{ version: 0, country: "", region: "", regionName: "" },
  ...{ rate: 0, appliesToDownloads: false },
};

interface Props {
  rates: TaxRate[];
  countries: Choice[];
  currency: string;
}

export function TaxRates({ rates, countries, currency }: Props) {
  const nameOf = ({ country, regionName }: TaxRate) =>
    [nameIn(countries, country), regionName].filter(Boolean).join(", ");
  return (
    <EditableList<TaxRate>
      title="Tax rates"
      noun="rate"
      empty="There are no rates yet, so no tax is charged."
      items={rates}
      currency={currency}
      create={() => BLANK}
      keyOf={(it) => `${it.country} ${it.region}`}
      nameOf={nameOf}
      edit={(props) => <RateForm {...props} countries={countries} />}
      remove={({ country, region }) => api.manage.removeTaxRate.mutate({ country, region })}
      describe={(it) => (
        <>
          <p className="font-medium">{nameOf(it)}</p>
          <p className="text-muted">
            {editablePercent(it.rate)}% · {it.appliesToDownloads ? "also" : "not"} on downloads
          </p>
        </>
      )}
    />
  );
}

function RateForm(props: EditorProps<TaxRate> & { countries: Choice[] }) {
  const { item, countries, ...exits } = props;
  const isNew = item.version === 0;
  const { form, field } = useParsedForm(
    { ...item, rate: isNew ? "" : editablePercent(item.rate) },
    (values, parse) => ({
      ...values,
      country: parse("country", required("Choose a country.")),
      rate: parse("rate", percent),
    }),
  );
  const country = form.watch("country");
  const regions = useQuery({
    queryKey: ["regions", country],
    queryFn: country ? () => api.manage.regions.query({ country }) : skipToken,
  });
  return (
    <Form form={form} send={api.manage.saveTaxRate.mutate} {...exits}>
      {/* Country and region identify a rate, so they cannot be edited. */}
      {isNew && (
        <Pair>
          <Select
            {...field("country", () => form.setValue("region", ""))}
            label="Country"
            none="Choose…"
            options={countries}
          />
          <Select
            {...field("region")}
            label="Region"
            hint={regions.error ? messageOf(regions.error) : undefined}
            none="All of it"
            options={regions.data ?? []}
          />
        </Pair>
      )}
      <Text
        {...field("rate")}
        label="Rate (%)"
        hint="A region's rate replaces its country's, so enter the combined rate."
        inputMode="decimal"
      />
      <Check {...field("appliesToDownloads")} label="Downloads are taxed too" />
    </Form>
  );
}
