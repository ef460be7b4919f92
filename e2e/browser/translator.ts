import type { Page } from "@playwright/test";

/**
 * Stands in for a browser's translation, on every page that the tab loads from now on. Like
 * Chrome's, it swaps each text node for <font> elements, and goes on to do so with new text. It
 * translates into capitals, which locators by name or label still find.
 *
 * Resolves to a set that gathers each text that went stale, or would if it changed.
 */
export async function translate(page: Page, { isBeforeHydration = false } = {}) {
  const problems = new Set<string>();
  await page.exposeFunction("reportProblem", (problem: string) => void problems.add(problem));
  // Next adds its announcer once the page has hydrated.
  await page.addInitScript(
    translateOnceThereIs,
    isBeforeHydration ? "footer" : "next-route-announcer",
  );
  return problems;
}

declare function reportProblem(problem: string): void;

function translateOnceThereIs(selector: string) {
  const report = (problem: string) => reportProblem(`${location.pathname}: ${problem}`);
  const swappedOut = new MutationObserver((writes) => {
    for (const { oldValue, target } of writes) {
      report(`“${oldValue}” is shown in place of “${target.nodeValue}”`);
    }
  });

  function swap(text: Text) {
    if (text.parentNode?.childNodes.length !== 1)
      report(`“${text.data}” has no element of its own`);
    const font = document.createElement("font");
    font.appendChild(document.createElement("font")).append(text.data.toUpperCase());
    text.replaceWith(font);
    swappedOut.observe(text, { characterDataOldValue: true });
  }

  new MutationObserver(() => {
    if (!document.querySelector(selector)) return;
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const texts: Text[] = [];
    while (walker.nextNode()) texts.push(walker.currentNode as Text);
    for (const text of texts) {
      if (!text.parentElement?.closest("font, script, style, textarea, option, svg")) swap(text);
    }
  }).observe(document, { childList: true, subtree: true });
}
