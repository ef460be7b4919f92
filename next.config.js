import { hostname, networkInterfaces } from "node:os";

// `next dev` serves its scripts only to hosts that it knows. These are the names by which a
// phone on the same network reaches this machine.
const ownHosts = [
  `${hostname().toLowerCase().split(".")[0]}.local`,
  ...Object.values(networkInterfaces()).flatMap((addresses) => addresses.map((it) => it.address)),
];

/** @type {import("next").NextConfig} */
export default {
  agentRules: false,
  allowedDevOrigins: ownHosts,
  experimental: { agentUpgrade: false },
  poweredByHeader: false,
  serverExternalPackages: ["@opentelemetry/sdk-node"],
};
