import type { Page } from "@playwright/test";

/**
 * Stands in for a browser's translation, on every page that the tab loads from now on. Like
 * Chrome's, it swaps each text node for <font> elements, and goes on to do so with new text. It
 * translates into capitals, which locators by name or label still find.
 */
export async function translate(page: Page, { isBeforeHydration = false } = {}) {
  await page.addInitScript((isEarly) => {
    function translateAll() {
      // Next adds this element once the page has hydrated.
      if (!document.querySelector(isEarly ? "footer" : "next-route-announcer")) return;
      const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
      const texts: Text[] = [];
      while (walker.nextNode()) texts.push(walker.currentNode as Text);
      for (const text of texts) {
        if (text.parentElement?.closest("font, script, style, textarea, option, svg")) continue;
        const font = document.createElement("font");
        font.appendChild(document.createElement("font")).append(text.data.toUpperCase());
        text.replaceWith(font);
      }
    }
    new MutationObserver(translateAll).observe(document, { childList: true, subtree: true });
  }, isBeforeHydration);
}
