import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { BookButton } from "./book-button";

// The resend after a reload is a 422 unless the stored input still has a Date.
createRoot(document.body).render(
  <StrictMode>
    <BookButton room="attic" startsAt={new Date("2030-01-02T10:00:00Z")} />
  </StrictMode>,
);
