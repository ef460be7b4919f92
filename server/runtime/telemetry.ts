import {
  type Attributes,
  type Counter,
  context,
  isSpanContextValid,
  metrics,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";

// With no exporter started, OpenTelemetry's API does nothing.

const SCOPE = "payonce";
const counters = new Map<string, Counter>();

export function count(name: string, attributes: Attributes): void {
  const counter = counters.get(name) ?? metrics.getMeter(SCOPE).createCounter(`${SCOPE}.${name}`);
  counters.set(name, counter);
  counter.add(1, attributes);
}

export function inSpan<T>(
  name: string,
  attributes: Attributes,
  work: () => Promise<T>,
): Promise<T> {
  const span = trace.getTracer(SCOPE).startSpan(name, { attributes });
  if (!isSpanContextValid(span.spanContext())) return work();
  const result = context.with(trace.setSpan(context.active(), span), work);
  // Without the error itself, whose message may hold a query's parameters.
  const fail = () => span.setStatus({ code: SpanStatusCode.ERROR }).end();
  result.then(() => span.end(), fail);
  return result;
}

/** The SDK takes everything else from the standard OTEL_ settings. */
export async function startTelemetry(): Promise<void> {
  const { NodeSDK } = await import("@opentelemetry/sdk-node");
  new NodeSDK({ serviceName: process.env.OTEL_SERVICE_NAME ?? SCOPE }).start();
}
