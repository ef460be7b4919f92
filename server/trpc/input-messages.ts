import type { z } from "zod";

type Issue = z.core.$ZodIssue;

/** The fields that customers fill in. Any other is a program's, and keeps its name in the API. */
const LABELS: Record<string, string> = {
  address: "Address",
  "address.country": "Country",
  "address.name": "Full name",
  "address.line1": "Street address",
  "address.line2": "Apartment or suite",
  "address.city": "City or town",
  "address.region": "State or region",
  "address.postalCode": "Postal code",
  discountCode: "Discount code",
  shippingRateId: "Shipping option",
  name: "Name",
};

/** How Zod's own messages begin. They are written for developers, and stand where a schema has none. */
const ZOD_DEFAULT = /^(Invalid |Too (big|small): |Unrecognized key)/;

const TYPES: Record<string, string> = {
  string: "text",
  int: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
};

/** The first fault of each field, and all of them as one message. */
export function describeIssues(issues: Issue[]) {
  const faults = new Map<string, string>();
  for (const issue of issues) {
    const field = issue.path.join(".") || "input";
    if (faults.has(field)) continue;
    faults.set(field, ZOD_DEFAULT.test(issue.message) ? inPlainWords(issue) : issue.message);
  }
  const sentences = [...faults].map(([field, message]) => {
    const label = LABELS[field] ?? field;
    return message.toLowerCase().includes(label.toLowerCase()) ? message : `${label}: ${message}`;
  });
  return { message: sentences.join(" "), fieldErrors: Object.fromEntries(faults) };
}

function inPlainWords(issue: Issue): string {
  switch (issue.code) {
    case "invalid_type":
      return issue.message.endsWith("undefined")
        ? "This is missing."
        : `This must be ${TYPES[issue.expected] ?? "of another kind"}.`;
    case "too_small":
      return describeBound(issue, issue.inclusive ? "at least" : "more than", issue.minimum);
    case "too_big":
      return describeBound(issue, issue.inclusive ? "at most" : "less than", issue.maximum);
    case "invalid_value":
      return `Choose one of these: ${issue.values.join(", ")}.`;
    case "unrecognized_keys":
      return `Leave out ${issue.keys.join(", ")}.`;
    default:
      return "This is not valid.";
  }
}

function describeBound(
  { origin, exact }: { origin: string; exact?: boolean },
  relation: string,
  bound: number | bigint,
): string {
  const limit = `${exact ? "exactly" : relation} ${bound}`;
  const plural = bound === 1 ? "" : "s";
  if (origin === "string") return `Use ${limit} character${plural}.`;
  return origin === "array" ? `List ${limit} item${plural}.` : `This must be ${limit}.`;
}
