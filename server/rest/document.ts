import type { AnyTRPCRouter } from "@trpc/server";
import {
  forEachOpenApiProcedure,
  generateOpenApiDocument,
  normalizePath,
  type OpenAPIObject,
  type OpenApiMethod,
} from "trpc-to-openapi";
import { KEY_HEADER, KEY_RULE } from "./input";
import { problemOutput } from "./problem";
import { type Operation, responsesOf } from "./responses";
import { BASE_PATH, type Route, routeOf } from "./routes";

const DESCRIPTION =
  `A request that moves money takes an \`${KEY_HEADER}\`, and has its effect once however often ` +
  "it is sent. Resend it after a 202, a 409, a 5xx or no answer. It has ended at a 201, a problem " +
  "with `final: true`, or a refusal of its first send. After any other refusal, abandon its key.";

const KEY_PARAMETER = {
  name: KEY_HEADER,
  in: "header",
  required: true,
  description: `Made once for each operation, such as a UUID: ${KEY_RULE}.`,
  schema: { type: "string" },
} as const;

const ROLE_NOTES = { account: "Needs an account.", staff: "Only for staff." };

/** The library's document, with what it cannot know: the key's header, the statuses and the roles. */
export function createDocument(router: AnyTRPCRouter): OpenAPIObject {
  const document = generateOpenApiDocument(router, {
    title: "PayOnce",
    description: DESCRIPTION,
    version: "1",
    baseUrl: BASE_PATH,
    securitySchemes: {
      bearer: { type: "http", scheme: "bearer" },
      cookie: {
        type: "apiKey",
        in: "cookie",
        name: "__Secure-payonce.session_token",
        description: "Without `__Secure-` where the shop is served over plain http.",
      },
    },
    defs: { Problem: problemOutput },
  });

  forEachOpenApiProcedure(router._def.procedures, ({ path, procedure, meta: { openapi } }) => {
    const method = openapi.method.toLowerCase() as Lowercase<OpenApiMethod>;
    const operation = document.paths?.[normalizePath(openapi.path)]?.[method];
    if (operation) complete(operation, routeOf(path, procedure));
  });
  const schemas = document.components?.schemas ?? {};
  for (const name of Object.keys(schemas)) if (name.startsWith("error.")) delete schemas[name];
  return document;
}

function complete(operation: Operation, route: Route): void {
  const { role, isKeyed } = route.meta;
  operation.responses = responsesOf(route, operation);
  operation.tags ??= route.name.split(".", 1);
  if (role && role !== "customer") operation.description ??= ROLE_NOTES[role];
  // An empty requirement makes credentials optional, and an empty list says that none are read.
  operation.security = operation.security ? [...operation.security, ...(role ? [] : [{}])] : [];
  if (isKeyed) moveKeyToHeader(operation);
}

function moveKeyToHeader(operation: Operation): void {
  operation.parameters = [KEY_PARAMETER, ...(operation.parameters ?? [])];
  // The library writes a body in place, never as a reference.
  type Schema = { properties: Record<string, unknown>; required: string[] };
  type Body = { content: Record<string, { schema: Record<string, unknown> & Schema }> };
  for (const { schema } of Object.values((operation.requestBody as Body).content)) {
    delete schema.properties.idempotencyKey;
    schema.required = schema.required.filter((name) => name !== "idempotencyKey");
    // The library loses this where the input has a refinement.
    schema.additionalProperties = false;
  }
}
