import { domainToASCII } from "node:url";
import { z } from "zod";
import { withoutInvisible } from "@/lib/invisible";

const EMAIL_RULE = "Enter an email address, such as name@example.com.";
const LOGIN_RULE = "An account can't use this email address. Try one with only unaccented letters.";

// Allows any script, but no character that could inject an address or a header into a mail.
const EMAIL = /^[^\s\p{C}@",;:<>()\\]+@([\p{L}\p{M}\p{N}-]+\.)+[\p{L}\p{M}\p{N}-]{2,}$/u;

/** An address that a receipt can go to. */
export const email = z
  .string(EMAIL_RULE)
  .overwrite(withoutInvisible)
  .trim()
  .toLowerCase()
  .max(254, { error: EMAIL_RULE, abort: true })
  // Not `.regex`, which would publish a pattern that few OpenAPI clients can read.
  .refine((text) => EMAIL.test(text), { error: EMAIL_RULE, abort: true });

/** `bücher.example` becomes `xn--bcher-kva.example`, as some browsers send it in the first place. */
export const withAsciiDomain = (address: string) =>
  address.replace(/[^@]+$/, (domain) => domainToASCII(domain) || domain);

/** An account's address. better-auth takes only ASCII, so both spellings name one account. */
export const loginEmail = email
  .overwrite(withAsciiDomain)
  .refine((address) => z.regexes.email.test(address), LOGIN_RULE);

/** For limits on mail. Tags, and at Gmail dots, give one mailbox any number of addresses. */
export function mailboxOf(address: string): string {
  const [name = "", domain = ""] = withAsciiDomain(address.toLowerCase()).split("@");
  return `${name.replace(/\+.*|\./g, "")}@${domain.replace(/^googlemail\./, "gmail.")}`;
}
