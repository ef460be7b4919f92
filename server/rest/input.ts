import { unescape as percentDecode } from "node:querystring";
import {
  acceptsRequestBody,
  instanceofZodTypeCoercible,
  type OpenApiMethod,
} from "trpc-to-openapi";
import { idempotencyKeySchema } from "../idempotency/key";
import { Refusal } from "../refusal";
import { MAX_BODY_KILOBYTES, readBody, requireJson } from "../runtime/http";
import type { Route } from "./routes";

export const KEY_HEADER = "Idempotency-Key";
export const KEY_RULE = "1 to 255 letters, digits or any of - _ : . with or without double quotes";

type Input = Record<string, unknown>;

/**
 * Puts together exactly the input that a tRPC client would send for this request. A key's
 * fingerprint is taken of it, so nothing is added, defaulted or left as text that is not text there.
 */
export async function readInput(route: Route, request: Request, pathInput: Input = {}) {
  const method = route.meta.openapi?.method as OpenApiMethod;
  const input = acceptsRequestBody(method) ? await readObject(request) : readQuery(route, request);

  const fromElsewhere = Object.entries(pathInput).map(([name, text]) => ({
    name,
    value: fromText(route, name, percentDecode(String(text))),
    source: "path",
  }));
  if (route.meta.isKeyed) {
    const value = readKey(request.headers);
    fromElsewhere.push({ name: "idempotencyKey", value, source: `${KEY_HEADER} header` });
  }
  for (const { name, value, source } of fromElsewhere) {
    if (Object.hasOwn(input, name) && input[name] !== value) {
      throw badField("invalid_input", name, `${name} differs from the ${source}. Leave it out.`);
    }
    input[name] = value;
  }
  return input;
}

/** The IETF draft asks for a quoted string, and most clients send a bare one. */
function readKey(headers: Headers): string {
  const sent = headers.get(KEY_HEADER);
  if (!sent) throw badField("key_missing", KEY_HEADER, `The ${KEY_HEADER} header is missing.`);
  const key = idempotencyKeySchema.safeParse(sent.replace(/^"(.*)"$/, "$1")).data;
  if (!key) throw badField("key_invalid", KEY_HEADER, `${KEY_HEADER} must be ${KEY_RULE}.`);
  return key;
}

async function readObject(request: Request): Promise<Input> {
  const text = await readBody(request, MAX_BODY_KILOBYTES);
  if (!text) return {};
  requireJson(request.headers);
  const body = parseJson(text);
  if (typeof body === "object" && body !== null && !Array.isArray(body)) return body as Input;
  const message =
    body === undefined ? "The body is not valid JSON." : "The body must be a JSON object.";
  throw new Refusal("BAD_REQUEST", message, { reason: "invalid_json" });
}

/** An empty parameter is an absent one, as in the `?cursor=` of a loop's first round. */
function readQuery(route: Route, request: Request): Input {
  const query = new URL(request.url).searchParams;
  const given = Object.keys(route.fields).flatMap((name) => {
    const [text, ...more] = query.getAll(name);
    if (more.length > 0) throw badField("invalid_input", name, `${name} is given more than once.`);
    return text ? [[name, fromText(route, name, text)]] : [];
  });
  return Object.fromEntries(given);
}

/** A URL has only text. What is not a number or a boolean after all is left for the schema to refuse. */
function fromText({ fields }: Route, name: string, text: string): unknown {
  const field = fields[name];
  return field && instanceofZodTypeCoercible(field) ? (parseJson(text) ?? text) : text;
}

/** Its own error is dropped, because that quotes the text, which can hold a password. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function badField(reason: string, field: string, message: string): Refusal {
  return new Refusal("BAD_REQUEST", message, { reason, fieldErrors: { [field]: message } });
}
