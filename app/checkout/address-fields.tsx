import { useQuery } from "@tanstack/react-query";
import { type ChangeEvent, useId, useRef } from "react";
import { Field, SelectField } from "@/app/_components/field";
import type { Countries } from "@/app/_lib/api";
import { api, UNREACHABLE } from "@/app/_lib/client";
import type { Address } from "@/lib/address";
import type { CheckoutState } from "./use-checkout";

interface Props {
  checkout: CheckoutState;
  /** Absent if the cart needed no address when the page was rendered. */
  countries?: Countries;
}

/** Every field is there from the start, whatever the country, so that autofill fills them all. */
export function AddressFields({ checkout, countries }: Props) {
  const { needs, needsRegion, needsPostalCode, regions } = checkout.pricing.quote;
  const regionsId = useId();
  const isShipped = needs === "address";
  const { changeCountry, changeRegion } = usePlaceChanges(checkout);
  const part = (name: keyof Address, token: string, onChange?: () => void) => ({
    ...checkout.field(`address.${name}`, { onChange }),
    autoComplete: `${isShipped ? "shipping" : "billing"} ${token}`,
    dir: "auto",
  });

  return (
    <fieldset className="min-w-0 space-y-4 pt-2">
      <legend className="float-left w-full font-semibold [&+*]:clear-left">
        {isShipped ? "Shipping address" : "Where you are, for tax"}
      </legend>
      <CountryField
        checkout={checkout}
        countries={countries}
        isShipped={isShipped}
        onChange={changeCountry}
      />
      {isShipped && (
        <>
          <Field label="Full name" required {...part("name", "name")} />
          <Field label="Street address" required {...part("line1", "address-line1")} />
          <Field label="Apartment or suite (optional)" {...part("line2", "address-line2")} />
          <Field label="City or town" required {...part("city", "address-level2")} />
        </>
      )}
      <datalist id={regionsId}>
        {regions.map(({ name, code }) => (
          <option key={`${code} ${name}`} value={name} />
        ))}
      </datalist>
      <div className="grid auto-cols-fr grid-flow-col gap-4">
        <Field
          label="State or region"
          list={regionsId}
          required={needsRegion}
          {...part("region", "address-level1", changeRegion)}
        />
        {isShipped && (
          <Field
            label="Postal code"
            required={needsPostalCode}
            {...part("postalCode", "postal-code")}
          />
        )}
      </div>
    </fieldset>
  );
}

/** A region belongs to its country, and is cleared with it, unless autofill is setting both. */
function usePlaceChanges({ values, setValue }: CheckoutState) {
  const isRegionFresh = useRef(false);
  return {
    changeRegion() {
      // Autofill changes every field in one tick, in any order.
      isRegionFresh.current = true;
      setTimeout(() => {
        isRegionFresh.current = false;
      });
    },
    changeCountry({ target }: ChangeEvent<HTMLSelectElement>) {
      const before = values.address.country;
      const isStale =
        before !== "" &&
        before !== target.value &&
        !isRegionFresh.current &&
        !target.matches(":autofill");
      if (isStale) setValue("address.region", "");
      // Each country has its own shipping options.
      setValue("shippingRateId", "");
    },
  };
}

interface CountryProps extends Props {
  isShipped: boolean;
  onChange(event: ChangeEvent<HTMLSelectElement>): void;
}

function CountryField({ checkout, countries, isShipped, onChange }: CountryProps) {
  // Controlled, since the chosen option may arrive later than the draft.
  const { defaultValue, readOnly, error, ...field } = checkout.field("address.country", {
    onChange,
  });
  const { data, failureCount } = useQuery({
    queryKey: ["countries"],
    queryFn: () => api.shop.countries.query(),
    initialData: countries,
    staleTime: 60_000,
    retry: true,
  });
  const chosen = checkout.values.address.country;
  const offered = data?.filter((it) => it.isShippedTo || !isShipped || it.code === chosen);
  const prompt = offered?.length === 0 ? "We don't ship anywhere yet" : "Choose…";
  return (
    <SelectField
      label="Country"
      autoComplete={`${isShipped ? "shipping" : "billing"} country`}
      required
      disabled={readOnly}
      value={chosen}
      error={!data && failureCount > 0 ? UNREACHABLE : error}
      {...field}
    >
      <option value="">{data ? prompt : "Loading…"}</option>
      {offered?.map(({ code, name }) => (
        <option key={code} value={code}>
          {name}
        </option>
      ))}
    </SelectField>
  );
}
