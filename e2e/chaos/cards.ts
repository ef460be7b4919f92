export const GOOD_CARD = "pm_card_visa";
export const DECLINED_CARD = "pm_card_visa_chargeDeclined";
export const CHALLENGED_CARD = "pm_card_threeDSecure2Required";
/** Pays like a good card. Its refunds stay pending for a few seconds. */
export const SLOW_REFUND_CARD = "pm_card_pendingRefund";
