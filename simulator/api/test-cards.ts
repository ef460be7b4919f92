export type Decline = { code: string; decline_code: string; advice_code: string; message: string };

export type TestCard = {
  name: string;
  number: string;
  challenge?: true;
  decline?: Decline;
  /** What the bank does by itself, some time after the charge or the refund. */
  later?: "dispute_opens" | "refund_succeeds" | "refund_fails";
};

function declined(declineCode: string, advice: string, message = "Your card was declined.") {
  return { code: "card_declined", decline_code: declineCode, advice_code: advice, message };
}

function refused(code: string, advice: string, message: string) {
  return { code, decline_code: code, advice_code: advice, message };
}

export const TEST_CARDS: TestCard[] = [
  { name: "pm_card_visa", number: "4242424242424242" },
  {
    name: "pm_card_visa_chargeDeclined",
    number: "4000000000000002",
    decline: declined("generic_decline", "try_again_later"),
  },
  {
    name: "pm_card_visa_chargeDeclinedInsufficientFunds",
    number: "4000000000009995",
    decline: declined("insufficient_funds", "try_again_later", "Your card has insufficient funds."),
  },
  {
    name: "pm_card_visa_chargeDeclinedLostCard",
    number: "4000000000009987",
    decline: declined("lost_card", "do_not_try_again"),
  },
  {
    name: "pm_card_chargeDeclinedExpiredCard",
    number: "4000000000000069",
    decline: refused("expired_card", "confirm_card_data", "Your card has expired."),
  },
  {
    name: "pm_card_chargeDeclinedIncorrectCvc",
    number: "4000000000000127",
    decline: refused(
      "incorrect_cvc",
      "confirm_card_data",
      "Your card's security code is incorrect.",
    ),
  },
  {
    name: "pm_card_chargeDeclinedProcessingError",
    number: "4000000000000119",
    decline: refused(
      "processing_error",
      "try_again_later",
      "An error occurred while processing your card. Try again in a little bit.",
    ),
  },
  {
    name: "pm_card_radarBlock",
    number: "4100000000000019",
    decline: declined("fraudulent", "do_not_try_again"),
  },
  { name: "pm_card_threeDSecure2Required", number: "4000000000003220", challenge: true },
  {
    name: "pm_card_threeDSecureRequiredChargeDeclined",
    number: "4000008400001629",
    challenge: true,
    decline: declined("generic_decline", "try_again_later"),
  },
  { name: "pm_card_createDispute", number: "4000000000000259", later: "dispute_opens" },
  { name: "pm_card_pendingRefund", number: "4000000000007726", later: "refund_succeeds" },
  { name: "pm_card_refundFail", number: "4000000000005126", later: "refund_fails" },
];

export function cardNumbered(number: string): TestCard | undefined {
  return TEST_CARDS.find((card) => card.number === withoutSeparators(number));
}

/** Whether the text has a card number's length and Luhn check digit. */
export function looksLikeCardNumber(text: string): boolean {
  const digits = withoutSeparators(text);
  if (!/^\d{14,19}$/.test(digits)) return false;
  const sum = [...digits].reverse().reduce((total, digit, index) => {
    const value = Number(digit) * (index % 2 === 0 ? 1 : 2);
    return total + (value > 9 ? value - 9 : value);
  }, 0);
  return sum % 10 === 0;
}

function withoutSeparators(number: string): string {
  return number.replace(/[ -]/g, "");
}
