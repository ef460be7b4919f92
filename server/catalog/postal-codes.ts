import { getCountryByCode, validatePostalCode } from "postal-code-checker";

/** Ireland has postal codes, but its post does not ask for them. */
const OPTIONAL = ["IE"];

/** Longer forms that are in use beside the ones in the library, without separators. */
const OTHER_FORMS: Record<string, RegExp> = {
  EG: /^\d{7}$/,
  KZ: /^[A-Z]\d{2}[A-Z\d]{4}$/,
  MM: /^\d{7}$/,
  MZ: /^\d{6}$/,
  PY: /^\d{6}$/,
  SA: /^\d{9}$/,
};

/** Absent for a country without postal codes. */
const exampleOf = (country: string) => getCountryByCode(country)?.examplePostalCodes[0];

export const needsPostalCode = (country: string) =>
  exampleOf(country) !== undefined && !OPTIONAL.includes(country);

/** Case, separators, the script of the digits and a country prefix such as `D-` do not matter. */
export function findPostalCodeProblem(country: string, typed: string): string | undefined {
  const example = exampleOf(country);
  if (!example) return undefined;

  const code = typed
    .normalize("NFKC")
    .toUpperCase()
    .replace(/\p{Nd}/gu, toAsciiDigit);
  const withoutPrefix = code.replace(new RegExp(`^(${country}|[A-Z]{1,3}(?= ?\\p{Pd}))`, "u"), "");
  // Some patterns demand a prefix that people at home leave out, such as Latvia's `LV-`.
  const withPrefix = `${example.match(/^[A-Z]{2}(?=\W?\d)/)?.[0] ?? ""}${withoutPrefix}`;
  const isValid = [code, withoutPrefix, withPrefix]
    .map((text) => text.replace(/[^\p{L}\p{N}]|\p{Lm}/gu, ""))
    .some(
      (compact) =>
        OTHER_FORMS[country]?.test(compact) ||
        spellingsOf(compact).some((spelling) => validatePostalCode(country, spelling)),
    );
  return isValid ? undefined : `Enter a postal code of this country, such as ${example}.`;
}

/** A pattern wants its separator in the right place, so each place is tried. */
const spellingsOf = (compact: string) =>
  [...compact].flatMap((_, at) =>
    at === 0 ? [compact] : [" ", "-"].map((it) => compact.slice(0, at) + it + compact.slice(at)),
  );

/** Unicode keeps each script's digits in a run that starts at zero. */
function toAsciiDigit(digit: string): string {
  const point = digit.codePointAt(0) ?? 0;
  let value = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(point - value - 1))) value++;
  return String(value % 10);
}
