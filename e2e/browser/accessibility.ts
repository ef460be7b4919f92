import { expect, type Page } from "@playwright/test";
import axe from "axe-core";

const WCAG_A_AND_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];

/** Runs axe on the page as it stands. It is evaluated, since the CSP would block a script tag. */
export async function expectAccessible(page: Page): Promise<void> {
  // Next streams the title, which can arrive after the content.
  await expect(page).toHaveTitle(/./);
  if (await page.evaluate(() => !("axe" in window))) await page.evaluate(axe.source);
  const violations = await page.evaluate(async (tags) => {
    // A colour caught in mid-transition has a contrast that nobody designed.
    for (const animation of document.getAnimations()) {
      if (animation instanceof CSSTransition) animation.finish();
    }
    const results = await (window as unknown as { axe: typeof axe }).axe.run({
      runOnly: tags,
      resultTypes: ["violations"],
      // It would fetch the style sheets again, only for a rule about locked orientation.
      preload: false,
    });
    return results.violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`),
    );
  }, WCAG_A_AND_AA);
  expect(violations, `Accessibility of ${page.url()}`).toEqual([]);
}
