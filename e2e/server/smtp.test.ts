import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { createMailSender } from "@/server/mail/sender";
import { consoleForTest } from "../support/console";
import { gate } from "../support/fixtures";
import { runProcess } from "../support/processes";

const MINUTE = 60_000;
const LOGIN = { username: "shop@example.com", password: "p@ss:/word" };

let certificate;
beforeAll(async () => {
  const directory = mkdtempSync(join(tmpdir(), "payonce-test-"));
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(directory, name));
  await runProcess("openssl", [
    ...["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", "/CN=127.0.0.1"],
    ...["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert],
  ]);
  certificate = { key: readFileSync(key, "utf8"), cert: readFileSync(cert, "utf8") };
  rmSync(directory, { recursive: true });
});

/** A server that takes mail only over TLS and after a login, and a shop with one mail queued. */
async function setUp({ scheme = "smtps", isTrusted = true, options = {} } = {}) {
  const smtp = { received: [], logins: 0, password: LOGIN.password, refusal: undefined };
  const server = new SMTPServer({
    ...certificate,
    secure: scheme === "smtps",
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth({ username, password }, _, done) {
      smtp.logins++;
      const isRight = username === LOGIN.username && password === smtp.password;
      done(isRight ? null : new Error("Wrong password"), { user: username });
    },
    onRcptTo: (_address, _session, done) => done(smtp.refusal),
    async onData(stream, { secure, user }, done) {
      smtp.received.push({ secure, user, messageId: (await simpleParser(stream)).messageId });
      await smtp.beforeReply?.();
      done();
    },
  });
  // A client that refuses the certificate resets the connection.
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => new Promise((done) => server.close(done)));

  const login = [LOGIN.username, LOGIN.password].map(encodeURIComponent).join(":");
  const query = new URLSearchParams({
    ...options,
    ...(isTrusted && { "tls.ca": certificate.cert }),
  });
  const SMTP_URL = `${scheme}://${login}@127.0.0.1:${server.server.address().port}?${query}`;
  const { backend, staff, read } = await consoleForTest({ env: { SMTP_URL } });
  const { outbox, db } = backend.services;
  await outbox.queue(db, { recipient: "buyer@example.com", subject: "Hello", body: "Text" });
  const [{ id: mailId }] = await backend.sql`select id from mails`;

  /** One turn of a new instance. Resolves to the mail's status afterwards. */
  async function deliver(afterMs = MINUTE) {
    await backend.passTime(afterMs);
    const tasks = await createMailSender(backend.services).takeDue(10);
    await Promise.all(tasks.map((task) => task()));
    return (await backend.sql`select status from mails`)[0].status;
  }
  const resend = () => staff.mutate("admin.resendMail", { mailId });
  const listed = async () => (await read("attention")).mails;
  return { backend, server, smtp, deliver, resend, listed };
}

const refusal = (reply) =>
  Object.assign(new Error(reply.slice(4)), { responseCode: Number(reply.slice(0, 3)) });

test.each(["smtps", "smtp"])(
  "%s:// logs in over TLS, and a wrong password only delays the mail",
  async (scheme) => {
    const { smtp, deliver, listed } = await setUp({ scheme });
    smtp.password = "another";
    expect(await deliver()).toBe("queued");
    expect(await listed()).toMatchObject([{ lastError: expect.stringContaining("535") }]);
    smtp.password = LOGIN.password;
    expect(await deliver()).toBe("sent");
    expect(smtp.received).toMatchObject([{ secure: true, user: LOGIN.username }]);
  },
);

test.each(["smtps", "smtp"])("%s:// gives an untrusted server no password", async (scheme) => {
  const { smtp, deliver, listed } = await setUp({ scheme, isTrusted: false });
  expect([await deliver(), smtp.logins]).toEqual(["queued", 0]);
  expect(await listed()).toMatchObject([{ lastError: expect.stringContaining("certificate") }]);
});

test("a refusal for a relay or an account is tried again, and staff can resend one of the address", async () => {
  const { smtp, deliver, resend } = await setUp();
  for (const reply of [
    "554 5.7.1 Relay access denied",
    "554 Your account is paused",
    "550 5.7.1 Client host rejected",
    "550 relay not permitted",
    "553 5.1.8 Domain does not exist",
  ]) {
    smtp.refusal = refusal(reply);
    expect(await deliver(), reply).toBe("queued");
  }
  for (const reply of ["550 5.1.1 User unknown", "550 No such user"]) {
    smtp.refusal = refusal(reply);
    expect(await deliver(), reply).toBe("rejected");
    expect((await resend()).data.status).toBe("queued");
  }
  smtp.refusal = undefined;
  expect(await deliver()).toBe("sent");
  expect([(await resend()).data.status, await deliver()]).toEqual(["sent", "sent"]);
  expect(smtp.received).toHaveLength(1);
});

test("no instance repeats a mail while its acknowledgement is awaited", async () => {
  const { smtp, deliver } = await setUp();
  const reply = gate();
  smtp.beforeReply = () => reply.opened;
  const first = deliver();
  await vi.waitUntil(() => smtp.received.length === 1, 30_000);
  smtp.beforeReply = undefined;
  expect(await deliver(10 * MINUTE)).toBe("queued");
  reply.open();
  expect([await first, smtp.received.length]).toEqual(["sent", 1]);
});

test("a mail that is never acknowledged is left to staff, who can send it again", async () => {
  const { smtp, deliver, resend, listed } = await setUp({ options: { socketTimeout: 3_000 } });
  smtp.beforeReply = () => gate().opened;
  expect([await deliver(), await deliver(60 * MINUTE)]).toEqual(["unconfirmed", "unconfirmed"]);
  expect([smtp.received.length, await listed()]).toMatchObject([1, [{ status: "unconfirmed" }]]);
  smtp.beforeReply = undefined;
  await resend();
  expect(await deliver()).toBe("sent");
  expect(smtp.received).toEqual([smtp.received[0], smtp.received[0]]);
});

test("a connection that is cut before each acknowledgement costs one repeat", async () => {
  const { server, smtp, deliver } = await setUp();
  smtp.beforeReply = () => {
    for (const connection of server.connections) connection.close();
    return gate().opened;
  };
  for (let turn = 0; turn < 3; turn++) await deliver();
  expect([await deliver(), smtp.received.length]).toEqual(["unconfirmed", 2]);
});
