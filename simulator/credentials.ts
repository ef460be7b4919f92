// Constant, so that a restarted simulator still accepts a page that is already open.
export const SECRET_KEY = "sk_test_simulator";
export const PUBLISHABLE_KEY = "pk_test_simulator";
export const WEBHOOK_SECRET = "whsec_simulator";
