import { QRCodeSVG } from "qrcode.react";

const PANEL = "panel grid grid-cols-1 gap-3 p-5 text-sm sm:p-6";

const inFours = (text: string) => text.replace(/.{4}(?=.)/g, "$& ");

export function AuthenticatorKey({ title, uri }: { title: string; uri: string }) {
  return (
    <section className={PANEL}>
      <h2 className="text-base font-semibold">{title}</h2>
      <QRCodeSVG value={uri} title="QR code" size={228} marginSize={4} className="mx-auto" />
      <p className="text-muted">Or enter this key in the app:</p>
      <code translate="no" className="select-all">
        {inFours(new URL(uri).searchParams.get("secret") ?? "")}
      </code>
    </section>
  );
}

export function RecoveryCodes({ title, codes }: { title: string; codes: string[] }) {
  return (
    <section className={PANEL}>
      <h2 className="text-base font-semibold">{title}</h2>
      <p className="text-muted">
        Each works once in place of the app's code. Keep them apart from your phone. They are not
        shown again.
      </p>
      <pre translate="no" className="leading-7 select-all">
        {codes.map(inFours).join("\n")}
      </pre>
    </section>
  );
}
