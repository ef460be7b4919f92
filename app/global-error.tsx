"use client";

import ErrorPage from "./error";
import "./globals.css";

/** Shown when the layout itself fails, as it does while the database is unreachable. */
export default function GlobalError() {
  return (
    <html lang="en">
      <body className="bg-paper px-4 text-ink antialiased">
        <title>PayOnce</title>
        <main>
          <ErrorPage retry={() => location.reload()} />
        </main>
      </body>
    </html>
  );
}
