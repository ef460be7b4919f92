import { approveUnreported, canBeApproved, endVisit, returnUrlFor } from "../api/bank-visits";
import type { Change, Standing } from "../api/events";
import { retrieveIntent } from "../api/intents";
import type { Reply } from "../http/replies";
import type { Account, Attempt } from "../state/account";
import type { Bank } from "./later";
import { CHOICES, type Choice, choicePage, elsewherePage, outcomePage, problemPage } from "./page";

const HEADERS = {
  "Access-Control-Allow-Origin": null,
  "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
  "Content-Type": "text/html; charset=utf-8",
  "Stripe-Version": null,
};

const html = (body: string, status = 200): Reply => ({ status, body, headers: HEADERS });
const isChoice = (text: string): text is Choice => Object.hasOwn(CHOICES, text);

/** Answers `/bank/<attemptId>`. The form is absent from a GET, which changes nothing. */
export type BankSite = (attemptId: string, form?: URLSearchParams) => Reply;

export function createBankSite(standing: Standing, change: Change, bank: Bank): BankSite {
  const { account } = standing;

  function choose(attempt: Attempt, choice: Choice): void {
    if (choice === "approve_early") {
      change((context) => approveUnreported(context, attempt));
      bank.watchVisit(attempt.id);
    } else if (attempt.visit === "open") {
      change((context) => endVisit(context, attempt, choice === "refuse" ? "refuse" : "approve"));
    }
  }

  function show(attempt: Attempt, choice?: Choice): Reply {
    const intent = retrieveIntent(account, attempt.intentId);
    if (canBeApproved(standing, attempt)) return html(choicePage(intent, attempt));
    const news = newsOf(account, attempt);
    if (!attempt.returnUrl || choice === "approve_and_leave") {
      return html(outcomePage(intent, attempt, `${news} You can close this page.`));
    }
    const url = returnUrlFor(account, attempt);
    if (!choice) return html(outcomePage(intent, attempt, news, url));
    if (choice === "approve_elsewhere") return html(elsewherePage(intent, attempt, news, url));
    return { status: 303, body: "", headers: { ...HEADERS, Location: url } };
  }

  return (attemptId, form) => {
    const attempt = account.attempts.get(attemptId);
    if (!attempt?.visit) return html(problemPage("This bank knows of no such payment."), 404);
    if (!form) return show(attempt);
    const choice = form.get("choice") ?? "";
    if (!isChoice(choice)) return html(problemPage("Go Back, and press one of the buttons."), 400);
    choose(attempt, choice);
    return show(account.attempts.get(attemptId) ?? attempt, choice);
  };
}

function newsOf(account: Account, attempt: Attempt): string {
  if (account.silentDebits.get(attempt.id)) {
    return "The shop had canceled this payment. The bank has debited you, and will return the money.";
  }
  const { status } = retrieveIntent(account, attempt.intentId);
  if (status === "succeeded") return "This payment is complete.";
  if (status === "canceled") return "This payment was canceled.";
  if (status === "processing" || attempt.visit === "approved") return "This payment is approved.";
  return "This payment can no longer be approved.";
}
