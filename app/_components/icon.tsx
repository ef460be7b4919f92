const PATHS = {
  alert: "M12 8v5m0 3.5v.01M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0Z",
  bag: "M5.5 8h13l1 12h-15l1-12ZM9 11V7a3 3 0 0 1 6 0v4",
  check: "m5 12.5 4.5 4.5L19 7.5",
  download: "M12 4v11m-4.5-4.5L12 15l4.5-4.5M5 19.5h14",
  lock: "M6 11h12v9H6v-9Zm2.5 0V8a3.5 3.5 0 0 1 7 0v3",
  mail: "M3.5 6h17v12h-17V6Zm0 1 8.5 6.5L20.5 7",
  minus: "M6 12h12",
  one: "m8.6 9.4 4.2-3v11.2",
  parcel: "m12 3 8 4.5v9L12 21l-8-4.5v-9L12 3ZM4 7.5l8 4.5 8-4.5M12 12v9",
  plus: "M6 12h12M12 6v12",
  receipt: "M6 3h12v18l-3-2-3 2-3-2-3 2V3Zm3.5 5.5h5m-5 4h5",
  spinner: "M21 12a9 9 0 1 1-9-9",
  wallet: "M17 9V5H6a2 2 0 0 0-2 2v10a2 2 0 0 0 2 2h14V9H6a2 2 0 0 1-2-2m12 7h.01",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name, className = "size-5" }: { name: IconName; className?: string }) {
  return (
    <svg
      aria-hidden="true"
      viewBox="0 0 24 24"
      fill="none"
      stroke="currentColor"
      strokeWidth="2"
      strokeLinecap="round"
      strokeLinejoin="round"
      className={`shrink-0 ${name === "spinner" ? "motion-safe:animate-spin" : ""} ${className}`}
    >
      <path d={PATHS[name]} />
    </svg>
  );
}
