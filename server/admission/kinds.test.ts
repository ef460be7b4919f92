import { expect, test } from "vitest";
import { kindOf } from "./kinds";

test.each([
  ["POST /api/trpc/checkout.pay", "payments"],
  ["POST /api/trpc/wallet.topUp", "payments"],
  ["POST /api/trpc/payments.abandon", "payments"],
  ["POST /api/v1/payments/resume", "payments"],
  ["POST /api/v1/wallet/top-ups", "payments"],
  ["POST /api/auth/sign-in/email", "passwords"],
  ["POST /api/auth/reset-password", "passwords"],
  ["POST /api/v1/accounts", "passwords"],
  ["POST /api/v1//SESSIONS/", "passwords"],
  ["POST /api/v1/payments/../sessions", "passwords"],
  ["POST http://shop.example/api/v1/sessions", "passwords"],
  ["POST /api/auth/sign-out", "writes"],
  ["GET /api/auth/get-session", "reads"],
  ["GET /api/trpc/cart.get?input=1,2", "reads"],
  ["GET /api/trpc/catalog%2Elist", "lists"],
  ["GET /api/trpc/cart.get%2Ccart.get?batch=1", "lists"],
  ["HEAD /api/v1/products", "lists"],
  ["POST /api/webhooks/stripe", "webhooks"],
  ["GET /api/admin/export/payments.csv", "exports"],
  ["GET /api/pictures/a%zz", "files"],
  ["GET /checkout", "pages"],
  ["GET http://[", "pages"],
  ["GET /api/health/other", "reads"],
  ["GET /api/health", undefined],
  ["GET /api/health/live", undefined],
])("%s waits with %s", (line, kind) => {
  expect(kindOf(...line.split(" "))).toBe(kind);
});
