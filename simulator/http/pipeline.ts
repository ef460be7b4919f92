import { setTimeout as sleep } from "node:timers/promises";
import type Stripe from "stripe";
import type { Context } from "../api/events";
import { missingPermission } from "../api/permissions";
import type { Route, Work } from "../api/routes";
import { BoundedLog } from "../controls/bounded-log";
import { type Fault, type Faults, isStored500 } from "../controls/faults";
import { Holds } from "../controls/holds";
import { RateLimiter } from "../controls/rate-limiter";
import { type LoggedRequest, withoutNumbers } from "../controls/request-log";
import type { Settings } from "../controls/settings";
import { PUBLISHABLE_KEY, SECRET_KEY } from "../credentials";
import type { Account } from "../state/account";
import type { Webhooks } from "../webhooks/webhooks";
import { IdempotencyKeys, type KeyedCall } from "./idempotency-keys";
import {
  FAULT_REPLIES,
  forbidden,
  INTERNAL_ERROR,
  jsonReply,
  KEY_IN_USE,
  orRefusal,
  RATE_LIMITED,
  type Reply,
  unauthorized,
} from "./replies";

const DEFAULT_LATE_BY_MS = 200;

export type Call = KeyedCall & { route: Route; method: string; apiKey: string | undefined };

/** Takes a request through Stripe's stages: authentication, limiter, key, validation, work. */
export class Pipeline {
  readonly holds = new Holds();
  readonly log = new BoundedLog<LoggedRequest>();
  limiter = new RateLimiter(null);
  latencyMs = 0;
  /** Null while the secret key is unrestricted. */
  permissions: string[] | null = null;
  private readonly keys: IdempotencyKeys;

  constructor(
    private readonly account: Account,
    private readonly settings: Settings,
    private readonly faults: Faults,
    private readonly webhooks: Webhooks,
    private readonly closed: AbortSignal,
  ) {
    this.keys = new IdempotencyKeys(account);
  }

  async handle(call: Call): Promise<Reply | "reset"> {
    const entry = logEntry(call);
    this.log.add(entry);
    await this.holds.pass(call.route, "before");
    const reply = this.refuseAtTheDoor(call) ?? (await this.answer(call, entry));
    if (reply === "reset") return reply;
    entry.status = reply.status;
    entry.replayed = reply.headers?.["Idempotent-Replayed"] === "true";
    return entry.fault === "drop_reply" ? "reset" : reply;
  }

  private refuseAtTheDoor({ route, apiKey }: Call): Reply | undefined {
    if (!apiKey) return unauthorized("You did not provide an API key.");
    if (route.caller === "browser") {
      return apiKey === PUBLISHABLE_KEY ? undefined : unauthorized("Use the publishable key.");
    }
    if (apiKey === PUBLISHABLE_KEY) return unauthorized("This call needs the secret key.");
    if (apiKey !== SECRET_KEY) return unauthorized("Invalid API Key provided.");
    const missing = this.permissions && missingPermission(this.permissions, route.endpoint);
    if (missing) return forbidden(missing);
    return this.limiter.admit(route.endpoint) ? undefined : RATE_LIMITED;
  }

  private async answer(call: Call, entry: LoggedRequest): Promise<Reply | "reset"> {
    // Nothing is awaited between this look-up and the claim in `run`, so only one request wins.
    const next = this.keys.lookUp(call) ?? orRefusal(() => call.route.validate(call.params));
    const willRun = typeof next === "function";
    const fault = this.faults.take(call.route, entry, willRun);
    entry.fault = fault?.effect ?? null;
    if (fault?.effect === "drop_request") return "reset";
    const faultReply = fault && FAULT_REPLIES[fault.effect];
    if (faultReply) return faultReply;
    if (next === KEY_IN_USE) return KEY_IN_USE;

    if (!willRun) await this.spendLatency();
    const reply = willRun ? await this.run(call, next, fault) : next;
    await this.holds.pass(call.route, "after");
    return reply;
  }

  private async run(call: Call, work: Work, fault: Fault | undefined): Promise<Reply> {
    const context = {
      account: this.account,
      settings: this.settings,
      request: { id: call.requestId, idempotency_key: call.key },
    };
    let reply: Reply;
    let events: Stripe.Event[];
    this.keys.claim(call);
    try {
      await this.holds.pass(call.route, "during");
      await this.spendLatency();
      reply = this.keys.store(call, this.perform(work, context, fault));
      events = this.account.commit();
    } finally {
      this.keys.release(call);
    }
    await this.webhooks.publish(events);
    return reply;
  }

  private perform(work: Work, context: Context, fault: Fault | undefined): Reply {
    const attempt = () => orRefusal(() => jsonReply(200, work(context)));
    if (!isStored500(fault?.effect)) return attempt();
    if (fault?.effect === "stored_500_after_work") attempt();
    if (fault?.effect === "stored_500_late_work") {
      // The work makes its own checks when it lands, so it cannot charge a canceled intent.
      sleep(fault.lateByMs ?? DEFAULT_LATE_BY_MS, undefined, { signal: this.closed }).then(
        () => {
          attempt();
          return this.webhooks.publish(this.account.commit());
        },
        () => {},
      );
    }
    return INTERNAL_ERROR;
  }

  private async spendLatency(): Promise<void> {
    if (this.latencyMs > 0) await sleep(this.latencyMs, undefined, { signal: this.closed });
    // A hold released after `close` must not write to a file that a successor now owns.
    this.closed.throwIfAborted();
  }
}

function logEntry(call: Call): LoggedRequest {
  return {
    endpoint: call.route.endpoint,
    method: call.method,
    path: call.path,
    idempotencyKey: call.key,
    params: withoutNumbers(call.params),
    status: null,
    replayed: false,
    fault: null,
    requestId: call.requestId,
    at: Date.now(),
  };
}
