import { type ReactNode, Suspense } from "react";
import { renderToString } from "react-dom/server";
import { expect, onTestFinished, test, vi } from "vitest";

const [amount, nothing] = ["$34.00", null];
const Strong = ({ children }: { children: ReactNode }) => <b>{children}</b>;
const Amount = () => <>{amount}</>;
const Count = ({ children }: { children: string[] }) => <i>{children.length}</i>;
const Waiting = () => {
  throw new Promise(() => {});
};

// biome-ignore format: a table
const CASES: Record<string, { jsx: ReactNode; html: string }> = {
  "adjacent texts are one": { jsx: <p>Pay {amount}{nothing} for {0}</p>, html: "<p>Pay $34.00 for 0</p>" },
  "text beside an element is wrapped": { jsx: <p><br />Pay {amount}</p>, html: "<p><br/><span>Pay $34.00</span></p>" },
  "a fragment's text is wrapped": { jsx: <p><Amount /></p>, html: "<p><span>$34.00</span></p>" },
  "a list's text is wrapped": { jsx: <p>{["a", <br key="1" />, ["b", 1]]}</p>, html: "<p><span>a</span><br/><span>b1</span></p>" },
  "a component's texts are one": { jsx: <Strong>Pay {amount}</Strong>, html: "<b>Pay $34.00</b>" },
  "a component's array stays an array": { jsx: <Count>{["a", "b", "c"]}</Count>, html: "<i>3</i>" },
  "a space takes no gap": { jsx: <p><br /> <br /></p>, html: '<p><br/><span class="contents"> </span><br/></p>' },
  "what was empty stays empty": { jsx: <p>{""}{nothing}</p>, html: "<p></p>" },
  "an option holds only text": { jsx: <option>{amount} off</option>, html: "<option>$34.00 off</option>" },
  "a title holds only text": { jsx: <title>{amount} off</title>, html: "<title>$34.00 off</title>" },
  "a drawing gets its own wrapper": { jsx: <text>a<tspan>b</tspan></text>, html: "<text><tspan>a</tspan><tspan>b</tspan></text>" },
  "a key may follow a spread": { jsx: <p {...{ id: "a" }} key="a">Pay <br /></p>, html: '<p id="a"><span>Pay </span><br/></p>' },
};

test.each(Object.entries(CASES))("%s, with no warning", (_, { jsx, html }) => {
  const warn = vi.spyOn(console, "error");
  onTestFinished(() => warn.mockRestore());
  expect(renderToString(jsx)).toBe(html);
  expect(warn).not.toHaveBeenCalled();
});

test("a fallback's text is wrapped", () => {
  const html = renderToString(
    <Suspense fallback="Loading">
      <Waiting />
    </Suspense>,
  );
  expect(html).toContain("<span>Loading</span>");
});

test("an element keeps its index as the text before it comes and goes", () => {
  const field = <input />;
  const indexAfter = (...[first, second]: ReactNode[]) =>
    (
      <p>
        {first}
        {second}
        {field}
      </p>
    ).props.children.indexOf(field);
  expect([indexAfter(), indexAfter("a"), indexAfter("a", "b")]).toEqual([2, 2, 2]);
});
