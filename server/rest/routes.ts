import type { AnyTRPCRouter } from "@trpc/server";
import {
  createProcedureCache,
  getInputOutputParsers,
  normalizePath,
  type OpenApiMethod,
  type OpenApiProcedure,
  unwrapZodType,
} from "trpc-to-openapi";
import type { z } from "zod";
import type { Meta } from "../trpc/procedures";

export const BASE_PATH = "/api/v1";
export const DOCUMENT_PATH = "/openapi.json";

const METHODS: OpenApiMethod[] = ["GET", "POST", "PUT", "PATCH", "DELETE"];

/** A procedure, as the REST API sees it. */
export type Route = ReturnType<typeof routeOf>;

/** `name` is its path in the router, such as `checkout.pay`. */
export function routeOf(name: string, procedure: OpenApiProcedure) {
  const { inputParser, outputParser } = getInputOutputParsers(procedure);
  const input = unwrapZodType(inputParser as z.ZodType, true) as z.ZodObject<
    Record<string, z.ZodType>
  >;
  const { type, meta } = procedure._def as { type: "query" | "mutation"; meta: Meta };
  return { name, type, meta, fields: input.shape, output: outputParser as z.ZodType | undefined };
}

export function createRouteFinder(router: AnyTRPCRouter) {
  const lookUp = createProcedureCache(router);
  return {
    find(method: string, path: string) {
      const { procedure, pathInput } = lookUp(method as OpenApiMethod, normalizePath(path)) ?? {};
      return procedure && { route: routeOf(procedure.path, procedure.procedure), pathInput };
    },
    methodsAt: (path: string): string[] =>
      path === DOCUMENT_PATH ? ["GET"] : METHODS.filter((it) => lookUp(it, normalizePath(path))),
  };
}
