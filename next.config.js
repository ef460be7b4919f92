import { hostname, networkInterfaces } from "node:os";
import { PHASE_PRODUCTION_BUILD } from "next/constants.js";

// `next dev` serves its scripts only to hosts that it knows. These are the names by which a
// phone on the same network reaches this machine.
const ownHosts = [
  `${hostname().toLowerCase().split(".")[0]}.local`,
  ...Object.values(networkInterfaces()).flatMap((addresses) => addresses.map((it) => it.address)),
];

const isDev = process.env.NODE_ENV === "development";

/** @type {import("next").NextConfig} */
const config = {
  agentRules: false,
  allowedDevOrigins: ownHosts,
  experimental: {
    agentUpgrade: false,
    // The MCP server would show the network the log of `next dev`, with any reset link that was opened.
    mcpServer: false,
    // Few chunks, each minified whole, compress better: one for the layout and one for the page.
    turbopackMinifyBeforeChunking: false,
    turbopackChunking: { minChunkSize: 300_000, maxMergeChunkSize: 1_000_000 },
    // Or its index brings its WebSocket client to every page.
    optimizePackageImports: ["@trpc/client"],
  },
  // A browser would otherwise ask for the icon again at each navigation.
  headers: () => [
    { source: "/icon.svg", headers: [{ key: "Cache-Control", value: "public, max-age=86400" }] },
  ],
  logging: {
    incomingRequests: {
      ignore: [
        // The simulator page asks for its state every second.
        /^\/api\/simulator\/lab$/,
        // A bank page's address approves its payment, and Stripe adds the client secret to a return.
        /^\/api\/(simulator\/bank|payments\/return)\//,
      ],
    },
  },
  // A `page.dev.tsx` or `route.dev.ts` is a route under `next dev`, and no part of a build.
  pageExtensions: [...(isDev ? ["dev.tsx", "dev.ts"] : []), "tsx", "ts", "jsx", "js"],
  poweredByHeader: false,
  serverExternalPackages: ["@opentelemetry/sdk-node"],
};

// Only while building, or `next start` would warn that it cannot serve a build that it serves well.
// Vercel packs the build in its own way.
export default (phase) =>
  phase === PHASE_PRODUCTION_BUILD && !process.env.VERCEL
    ? { ...config, output: "standalone" }
    : config;
