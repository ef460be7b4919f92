import { type ReactNode, useEffect, useRef } from "react";
import { Notice } from "@/app/_components/notice";
import { ActionButton } from "../_components/actions";
import { ListItem, Section } from "../_components/section";
import { useEditor } from "./use-editor";

/** The key of an item that is being added. */
const NEW = "";

export interface EditorProps<Item> {
  /** As it was when the form opened, with the currency of its amounts. A new one has version 0. */
  item: Item & { currency: string };
  onSaved(): void;
  onCancel(): void;
}

interface Props<Item> {
  title: string;
  noun: string;
  empty: string;
  items: Item[];
  currency: string;
  /** Called once as the form opens, so every send of that form names the same id. */
  create(): Item;
  keyOf(item: Item): string;
  nameOf(item: Item): string;
  describe(item: Item): ReactNode;
  edit(props: EditorProps<Item>): ReactNode;
  remove?(item: Item): Promise<unknown>;
}

/** A list that gives way to a form while one of its items is added or edited. */
export function EditableList<Item extends { version: number }>(props: Props<Item>) {
  const { title, noun, items, currency, nameOf, remove } = props;
  const { item, isSaved, isBusy, open, close, forgetSave } = useEditor((key) => {
    const found = key === NEW ? props.create() : items.find((it) => props.keyOf(it) === key);
    return found && { ...found, currency };
  });
  const element = useRef<HTMLDivElement>(null);
  const focused = useRef(item);
  useEffect(() => {
    if (focused.current === item) return;
    focused.current = item;
    const selector = item ? ":is(input, select):enabled" : "h1";
    element.current?.querySelector<HTMLElement>(selector)?.focus();
  }, [item]);

  function afterRemoval() {
    forgetSave();
    element.current?.querySelector("h1")?.focus();
  }

  return (
    <div ref={element} className="space-y-6">
      <div className="flex min-h-11 flex-wrap items-center justify-between gap-x-6 gap-y-3">
        <h1 tabIndex={-1} className="title">
          {title}
        </h1>
        {!item && (
          <button type="button" disabled={isBusy} onClick={() => open(NEW)} className="button">
            Add a {noun}
          </button>
        )}
      </div>
      <div role="status" className="empty:m-0">
        {isSaved && <Notice tone="good" title={`The ${noun} is saved`} />}
      </div>
      {item ? (
        <div key={props.keyOf(item)} className="max-w-2xl">
          <Section title={item.version === 0 ? `New ${noun}` : `Edit ${nameOf(item)}`}>
            {props.edit({ item, onSaved: () => close(true), onCancel: () => close(false) })}
          </Section>
        </div>
      ) : items.length === 0 ? (
        <p className="panel p-10 text-center text-muted">{props.empty}</p>
      ) : (
        <ul className="panel divide-y divide-line p-4 text-sm wrap-anywhere sm:p-6">
          {items.map((it) => (
            <ListItem
              key={props.keyOf(it)}
              aside={
                <div className="flex items-start gap-2">
                  <button
                    type="button"
                    disabled={isBusy}
                    aria-label={`Edit ${nameOf(it)}`}
                    onClick={() => open(props.keyOf(it))}
                    className="button-quiet"
                  >
                    Edit
                  </button>
                  {remove && (
                    <ActionButton
                      label="Remove"
                      subject={nameOf(it)}
                      question={`Remove the ${noun} “${nameOf(it)}”?`}
                      run={() => remove(it).then(afterRemoval)}
                    />
                  )}
                </div>
              }
            >
              {props.describe(it)}
            </ListItem>
          ))}
        </ul>
      )}
    </div>
  );
}
