// Loaded into a server before its own code, to put its clock CLOCK_SKEW_MS ahead.
const trueNow = Date.now;
Date.now = () => trueNow() + Number(process.env.CLOCK_SKEW_MS);
globalThis.Date = new Proxy(Date, {
  construct: (target, args, newTarget) =>
    Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
});
