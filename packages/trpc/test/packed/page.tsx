import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { BookButton } from "./book-button";

// Another date at each load, so that only the stored input can be resent.
createRoot(document.body).render(
  <StrictMode>
    <BookButton room="attic" startsAt={new Date()} />
  </StrictMode>,
);
