import { once } from "node:events";
import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";
import { expect, onTestFinished, test } from "vitest";
import { atCheckout, backendForTest, cards } from "../support/fixtures";

const HOUR = 3_600_000;
const smtpError = (responseCode) => Object.assign(new Error("Not now"), { responseCode });

async function setUp() {
  const smtp = { received: [], isDown: false, failsAfterAccepting: false };
  const server = new SMTPServer({
    disabledCommands: ["AUTH", "STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 100,
    onConnect: (_, done) => done(smtp.isDown ? smtpError(421) : undefined),
    onRcptTo: ({ address }, _, done) =>
      done(address.startsWith("nobody") ? smtpError(550) : undefined),
    async onData(stream, _, done) {
      smtp.received.push(await simpleParser(stream));
      done(smtp.failsAfterAccepting ? smtpError(451) : undefined);
    },
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => new Promise((done) => server.close(done)));
  const SMTP_URL = `smtp://127.0.0.1:${server.server.address().port}`;
  const backend = await backendForTest({ env: { SMTP_URL } });
  async function deliver(afterMs = 60_000) {
    await backend.passTime(afterMs);
    await backend.reconcile();
    return smtp.received.splice(0).toSorted((a, b) => a.subject.localeCompare(b.subject));
  }
  return { backend, smtp, deliver };
}

test("a paid order sends one receipt and tells staff, a refund one more, and a decline none", async () => {
  const { backend, deliver } = await setUp();
  const staff = await backend.staff();
  await backend.sql`update products set name = '<b>色の本</b>' where id = 'field-guide'`;
  await (await atCheckout(backend, { card: cards.declined })).pay();
  const { pay } = await atCheckout(backend, { quantity: 2 });
  const { paymentId, orderId } = (await pay()).data;
  await pay();

  const [toStaff, receipt, ...others] = await deliver();
  expect([toStaff.subject, others]).toEqual([
    expect.stringMatching(/^New order \w{8}: \$38.00$/),
    [],
  ]);
  expect([receipt.to.text, receipt.html]).toEqual(["customer@example.com", false]);
  expect(receipt.text).toContain("2 × <b>色の本</b>: $38.00");
  expect(receipt.text).toContain(`/orders/${orderId}?token=`);

  await staff.mutate("refunds.create", { idempotencyKey: "refund", paymentId, amount: 1250 });
  expect(await deliver()).toMatchObject([
    { text: expect.stringMatching(/To your card.*: \$12.50/) },
  ]);
  expect(await deliver()).toEqual([]);
});

test("a mail outage blocks no payment, and every try has the same Message-ID", async () => {
  const { backend, smtp, deliver } = await setUp();
  smtp.isDown = true;
  expect((await (await atCheckout(backend)).pay()).data.status).toBe("succeeded");
  expect(await deliver()).toEqual([]);
  Object.assign(smtp, { isDown: false, failsAfterAccepting: true });
  const [first] = await deliver();
  smtp.failsAfterAccepting = false;
  expect(await deliver()).toMatchObject([{ messageId: first.messageId }]);
  expect(await deliver()).toEqual([]);
});

test("an address that the server rejects is not tried again, and holds up no other", async () => {
  const { backend, deliver } = await setUp();
  await (await atCheckout(backend)).pay({ email: "nobody@example.com" });
  await (await atCheckout(backend)).pay();
  expect(await deliver()).toHaveLength(1);
  expect(await backend.sql`select status from mails order by recipient`).toEqual([
    { status: "sent" },
    { status: "rejected" },
  ]);
});

test("the daily audit mails staff its differences, and clears them once they are mended", async () => {
  const { backend, deliver } = await setUp();
  await backend.staff();
  await backend.sql`update products set stock = stock + 1`;
  const mail = [...(await deliver(25 * HOUR)), ...(await deliver())];
  expect(mail).toMatchObject([
    {
      subject: "The daily audit found 1 difference",
      text: expect.stringContaining("numbered-print has 4 in stock"),
    },
  ]);
  await backend.sql`update products set stock = stock - 1`;
  expect([await deliver(25 * HOUR), await backend.sql`select from alarms`]).toEqual([[], []]);
});
