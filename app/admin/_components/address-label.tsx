import type { Address } from "@/lib/address";
import { addressLines } from "@/lib/address-label";

/** Each line takes its direction from its own script, and cannot reorder the text around it. */
export function AddressLabel({ address }: { address: Address }) {
  return (
    <p className="w-fit whitespace-pre-line [unicode-bidi:plaintext] text-left">
      {addressLines(address).join("\n")}
    </p>
  );
}
