import type { Config } from "../config";
import type { Database } from "../db/client";
import type { Logger } from "../log";
import type { StripeGateway } from "../stripe/gateway";
import type { Timeline } from "./timeline";
import type { OnSettled } from "./transitions";

export interface PaymentDependencies {
  db: Database;
  stripe: StripeGateway;
  log: Logger;
  timeline: Timeline;
  config: Config;
  installationId: string;
  onSettled: OnSettled;
}
