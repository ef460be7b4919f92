import { isIPv4 } from "node:net";
import postgres from "postgres";
import { SetupError } from "../runtime/settings";

const isLocal = (host: string) =>
  /^(localhost$|::1$|\/)/i.test(host) || (isIPv4(host) && host.startsWith("127."));

/**
 * Whether to insist on verified TLS, as for any remote host whose URL names no mode. `PGSSLMODE`
 * does not count, since it may have been set for another program.
 */
export function needsVerifiedTls(url: string): boolean {
  const query = new URLSearchParams(url.match(/\?(.*)/)?.[1]);
  if (query.get("sslmode") || query.get("ssl")) return false;
  // The driver connects only when asked to. It knows every way to name a host, or several.
  return !postgres(url).options.host.every(isLocal);
}

/** Names the fix for a connection that failed over TLS. Any other error is returned as it is. */
export function explainTlsFailure(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const { code = "", syscall, message, cause } = error as NodeJS.ErrnoException;
  if (code === "SSL_NOT_SUPPORTED") {
    return new SetupError(
      "The server at DATABASE_URL does not offer TLS. Turn that on or, if the network is private, " +
        "add sslmode=disable to the URL, as in postgres://user:password@host/shop?sslmode=disable.",
    );
  }
  if (/CERT|^UNABLE_TO_VERIFY/.test(code)) {
    return new SetupError(
      `The certificate of the server at DATABASE_URL is not trusted: ${message}. Use the host name ` +
        "that it was issued for, and add your provider's CA to the URL as sslrootcert=/path/to/ca.pem. " +
        "Or add sslmode=require, which encrypts without checking who answers.",
    );
  }
  if (syscall === "open") {
    return new SetupError(`DATABASE_URL names a file that cannot be read: ${message}`);
  }
  const explained = explainTlsFailure(cause);
  return explained instanceof SetupError ? explained : error;
}
