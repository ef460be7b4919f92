import type { ClickResolveDetails } from "@stripe/stripe-js";
import dynamic from "next/dynamic";
import { useRef, useState } from "react";
import type { Charge } from "@/lib/payment-methods";
import type { DigitalWallet, ExpressProps } from "./types";
import { useSheet } from "./use-sheet";

const SimulatedSheet = dynamic(() => import("./simulated-sheet"), { ssr: false });

/** Stands in for the Express Checkout Element, where the shop runs on the simulator. */
export default function SimulatedWallet(props: ExpressProps<"test">) {
  const { canStart } = props.attempt;
  const [opened, setOpened] = useState<ClickResolveDetails>();
  const [charge, setCharge] = useState<Charge>();
  const tokenize = useRef<DigitalWallet["tokenize"]>(null);
  const { sheet, load, notice } = useSheet(props, {
    setCharge: async (next) => setCharge(next),
    collect: async () => {},
    tokenize: (signal) => tokenize.current?.(signal) ?? Promise.reject(),
  });

  async function open() {
    (sheet ?? (await load()))?.onClick({ resolve: setOpened, reject() {} });
  }

  return (
    <div className="mb-5">
      <button
        type="button"
        disabled={!canStart}
        onClick={open}
        className="button w-full bg-ink not-disabled:hover:bg-black"
      >
        Use a simulated wallet
      </button>
      {notice}
      {sheet && opened && charge && (
        <SimulatedSheet
          {...{ sheet, opened, charge, settings: props.settings }}
          onClose={() => setOpened(undefined)}
          onCard={(read) => {
            tokenize.current = read;
          }}
        />
      )}
    </div>
  );
}
