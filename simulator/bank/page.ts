import type { Intent } from "../api/intents";
import { rulesOf } from "../api/method-types";
import type { Attempt } from "../state/account";

export const CHOICES = {
  approve: "Approve",
  refuse: "Refuse",
  approve_early: "Approve, and return before Stripe knows",
  approve_and_leave: "Approve and walk away",
  approve_elsewhere: "Approve, and return elsewhere",
};

export type Choice = keyof typeof CHOICES;

const STYLE = `
  :root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif; }
  main { max-width: 28rem; margin: 1.5rem auto; padding: 0 0.5rem; overflow-wrap: anywhere; }
  h1 { font-size: 1.5rem; margin: 0; }
  dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.25rem 1rem; }
  dd { margin: 0; font-weight: 600; }
  form { display: grid; gap: 0.5rem; }
  button { font: inherit; min-height: 2.75rem; padding: 0.5rem; cursor: pointer;
    border: 1px solid GrayText; border-radius: 0.375rem; }
  button:first-child { background: #14532d; color: #fff; font-weight: 600; }
  code { user-select: all; }`;

const escapeHtml = (text: string) => text.replace(/[&<>"']/g, (it) => `&#${it.charCodeAt(0)};`);

function page(body: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Simulated bank</title>
<style>${STYLE}</style>
</head>
<body><main><h1>Simulated bank</h1>${body}</main></body>
</html>`;
}

function summary({ amount, currency, description }: Intent, { type }: Attempt): string {
  const money = new Intl.NumberFormat("en", { style: "currency", currency });
  const rows = [
    ["Method", rulesOf(type).label],
    // Every currency of a method that comes here has two decimals at Stripe.
    ["Amount", money.format(amount / 100)],
    ["For", description],
  ];
  const items = rows.map(([term, text]) => (text ? `<dt>${term}<dd>${escapeHtml(text)}` : ""));
  return `<p>No real money moves here.</p><dl>${items.join("")}</dl>`;
}

const linkBack = (url: string) => `<p><a href="${escapeHtml(url)}">Return to the shop</a></p>`;

export function choicePage(intent: Intent, attempt: Attempt): string {
  const buttons = Object.entries(CHOICES).map(
    ([choice, label]) => `<button name="choice" value="${choice}">${label}</button>`,
  );
  return page(`${summary(intent, attempt)}<form method="post">${buttons.join("")}</form>
<p>To walk away without paying, go Back or close this page.</p>`);
}

export function outcomePage(intent: Intent, attempt: Attempt, news: string, returnUrl?: string) {
  return page(`${summary(intent, attempt)}<p>${news}</p>${returnUrl ? linkBack(returnUrl) : ""}`);
}

export function elsewherePage(intent: Intent, attempt: Attempt, news: string, returnUrl: string) {
  return page(`${summary(intent, attempt)}<p>${news}</p>
<p>A bank's app may return in another browser. Open this link in one, or in a private window.</p>
${linkBack(returnUrl)}<p><code>${escapeHtml(returnUrl)}</code></p>`);
}

export const problemPage = (problem: string) => page(`<p>${problem}</p>`);
