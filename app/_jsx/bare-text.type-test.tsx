import type { ReactNode } from "react";

// Checked by `tsc`, and never run.

const Bare = ({ amount }: { amount?: string }) => amount ?? null;
const BareCount = async () => 3;
const Wrapped = ({ amount }: { amount: string }) => amount && <b>{amount}</b>;
const Passing = ({ children }: { children: ReactNode }) => children;

export const uses = (
  <Passing>
    {/* @ts-expect-error It returns bare text. */}
    <Bare amount="$34.00" />
    {/* @ts-expect-error It returns a bare number. */}
    <BareCount />
    <Wrapped amount="$34.00" />
  </Passing>
);
