import type { ChangeResolveDetails, ShippingAddress, ShippingRate } from "@stripe/stripe-js";
import { useEffect, useEffectEvent, useId, useRef, useState } from "react";
import { Fact } from "@/app/_components/breakdown";
import type { SimulatorSettings } from "@/app/_components/card-form/simulator-api";
import { SelectField } from "@/app/_components/field";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Charge } from "@/lib/payment-methods";
import { TEST_CARDS } from "@/lib/test-card";
import { EXAMPLE_ADDRESSES, EXAMPLE_EMAIL, redact, tokenizeCard } from "./example-wallet";
import type { Sheet } from "./sheet";
import type { DigitalWallet } from "./types";

interface Props {
  settings: SimulatorSettings;
  sheet: Sheet;
  /** What the click was resolved with. */
  opened: ChangeResolveDetails;
  charge: Charge;
  /** Gets the means to tokenize the chosen card, which outlives the dialog. */
  onCard(tokenize: DigitalWallet["tokenize"]): void;
  onClose(): void;
}

/** Stands in for the sheet of Apple Pay, Google Pay or Link. */
export default function SimulatedSheet(props: Props) {
  const { settings, sheet, charge } = props;
  const money = useMoney();
  const show = (amount: number) => money(amount, charge.currency);
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const delivery = useDelivery(props);
  const { address, rate, rates, state } = delivery;
  const [card, setCard] = useState(TEST_CARDS[0]?.number ?? "");

  function approve() {
    props.onCard((signal) => tokenizeCard(settings, card, signal));
    sheet.onConfirm({
      billingDetails: address && { ...address, email: EXAMPLE_EMAIL },
      ...(rates && { shippingAddress: address, shippingRate: rate }),
      // The dialog has closed by then, and the page shows the failure.
      paymentFailed() {},
    });
    dialog.current?.close();
  }

  function onClose() {
    sheet.onCancel();
    props.onClose();
  }

  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onClose={onClose}
      className="panel m-auto w-[min(26rem,100%-2rem)] space-y-4 p-5 text-ink shadow-xl backdrop:bg-ink/50"
    >
      <h2 id={id} className="text-lg font-semibold">
        Simulated wallet
      </h2>
      <p className="text-sm text-muted">
        It stands in for Apple Pay, Google Pay and Link. The receipt goes to {EXAMPLE_EMAIL}.
      </p>
      {rates && (
        <>
          <SelectField
            label="Wallet address"
            error={state === "address-refused" ? "The shop can't use this address." : undefined}
            onChange={(event) =>
              delivery.pickAddress(EXAMPLE_ADDRESSES[event.target.selectedIndex])
            }
          >
            {EXAMPLE_ADDRESSES.map(({ address: { line1, city, state, country } }) => (
              <option key={line1} value={city}>
                {[line1, city, state, country].filter(Boolean).join(", ")}
              </option>
            ))}
          </SelectField>
          <SelectField
            label="Wallet delivery"
            value={rate?.id}
            disabled={state === "address-refused" || state === "pricing-address"}
            error={state === "rate-refused" ? "The shop can't use this option." : undefined}
            onChange={(event) => delivery.pickRate(rates[event.target.selectedIndex])}
          >
            {rates.map((it) => (
              <option key={it.id} value={it.id}>
                {it.displayName}, {show(it.amount)}
              </option>
            ))}
          </SelectField>
        </>
      )}
      <SelectField label="Wallet card" onChange={(event) => setCard(event.target.value)}>
        {TEST_CARDS.map(({ label, number }) => (
          <option key={number} value={number}>
            {label}, ending in {number.slice(-4)}
          </option>
        ))}
      </SelectField>
      <dl aria-live="polite" className="space-y-2 border-t border-line pt-4 text-sm">
        {delivery.lineItems?.map(({ name, amount }) => (
          <Fact key={name} name={name}>
            {show(amount)}
          </Fact>
        ))}
        <Fact name="Total" isStrong>
          {show(charge.amount)}
        </Fact>
      </dl>
      <div className="grid gap-2">
        <button type="button" disabled={state !== "priced"} onClick={approve} className="button">
          Approve {show(charge.amount)}
        </button>
        <button type="button" onClick={() => dialog.current?.close()} className="button-quiet">
          Cancel
        </button>
      </div>
    </dialog>
  );
}

type State = "priced" | "pricing-address" | "pricing-rate" | "address-refused" | "rate-refused";

/** Reports each choice to the shop, as a real sheet does, starting with its default address. */
function useDelivery({ sheet, opened }: Props) {
  const [{ lineItems, shippingRates: rates }, setDetails] = useState(opened);
  const [address, setAddress] = useState(EXAMPLE_ADDRESSES[0]);
  const [rate, setRate] = useState(rates?.[0]);
  const [state, setState] = useState<State>(rates ? "pricing-address" : "priced");
  const choices = useRef(0);

  function awaitShop(choice: "address" | "rate") {
    const turn = ++choices.current;
    setState(`pricing-${choice}`);
    return {
      resolve(details: ChangeResolveDetails = {}) {
        if (turn !== choices.current) return;
        setDetails((before) => ({ ...before, ...details }));
        if (details.shippingRates) setRate(details.shippingRates[0]);
        setState("priced");
      },
      reject: () => turn === choices.current && setState(`${choice}-refused`),
    };
  }

  function pickAddress(picked: ShippingAddress | undefined) {
    if (!picked) return;
    setAddress(picked);
    const change = { name: picked.name, address: redact(picked) };
    void sheet.onShippingAddressChange({ ...change, ...awaitShop("address") });
  }

  function pickRate(shippingRate: ShippingRate | undefined) {
    if (!shippingRate) return;
    setRate(shippingRate);
    void sheet.onShippingRateChange({ shippingRate, ...awaitShop("rate") });
  }

  const pickDefault = useEffectEvent(() => rates && pickAddress(address));
  useEffect(() => pickDefault(), []);

  return { lineItems, rates, address, rate, state, pickAddress, pickRate };
}
