import dynamic from "next/dynamic";
import type { CardFormProps } from "./types";

// Each is its own chunk, so a shop downloads only the one that it uses.
const StripeCardForm = dynamic(() => import("./stripe-card-form"));
const TestCardForm = dynamic(() => import("./test-card-form"));

export function CardForm({ settings, ...props }: CardFormProps) {
  return settings.kind === "stripe" ? (
    <StripeCardForm settings={settings} {...props} />
  ) : (
    <TestCardForm settings={settings} {...props} />
  );
}
