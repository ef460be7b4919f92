// Serves the README's example, as its app would.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createHTTPHandler } from "@trpc/server/adapters/standalone";
import { sql } from "drizzle-orm";
import { db } from "./db";
import { appRouter, prune } from "./router";

for (const statement of process.env.MIGRATION?.split("--> statement-breakpoint") ?? []) {
  await db.execute(sql.raw(statement));
}
await prune();

const serveTrpc = createHTTPHandler({
  router: appRouter,
  basePath: "/trpc/",
  createContext: ({ res }) => ({ userId: "someone@example.com", res }),
});

createServer(async (request, response) => {
  if (request.url?.startsWith("/trpc/")) return serveTrpc(request, response);
  if (request.url === "/page.js") {
    return response.setHeader("Content-Type", "text/javascript").end(readFileSync("page.js"));
  }
  if (request.url === "/bookings")
    return response.end(JSON.stringify(await db.query.bookings.findMany()));
  response.setHeader("Content-Type", "text/html");
  return response.end('<meta charset="utf-8"><body><script type="module" src="/page.js"></script>');
}).listen(Number(process.env.PORT), "127.0.0.1", () => console.log("Listening"));
