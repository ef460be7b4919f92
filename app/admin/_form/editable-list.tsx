import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useRef, useState, useTransition } from "react";
import { Notice } from "@/app/_components/notice";
import { useHydrated } from "@/app/_hooks/use-hydrated";
import { ActionButton } from "../_components/actions";
import { Row, Section } from "../_components/section";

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
  const router = useRouter();
  const [view, setView] = useState<{ item?: EditorProps<Item>["item"]; isSaved?: boolean }>();
  const [isRefreshing, startRefresh] = useTransition();
  // Until the list is fresh, its versions would be refused.
  const isBusy = !useHydrated() || isRefreshing;
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (view)
      element.current
        ?.querySelector<HTMLElement>(view.item ? ":is(input, select):enabled" : "h1")
        ?.focus();
  }, [view]);

  const open = (item: Item) => setView({ item: { ...item, currency } });
  function close(isSaved: boolean) {
    setView({ isSaved });
    // Also on Cancel, which can follow a lost reply. Offline, Next would leave for an error page.
    if (navigator.onLine) startRefresh(router.refresh);
  }

  const item = view?.item;
  return (
    <div ref={element} className="space-y-6">
      <div className="flex min-h-11 flex-wrap items-center justify-between gap-x-6 gap-y-3">
        <h1 tabIndex={-1} className="title">
          {title}
        </h1>
        {!item && (
          <button
            type="button"
            disabled={isBusy}
            onClick={() => open(props.create())}
            className="button"
          >
            Add a {noun}
          </button>
        )}
      </div>
      <div role="status" className="empty:m-0">
        {view?.isSaved && <Notice tone="good" title={`The ${noun} is saved`} />}
      </div>
      {item ? (
        <div className="max-w-2xl">
          <Section title={item.version === 0 ? `New ${noun}` : `Edit ${nameOf(item)}`}>
            {props.edit({ item, onSaved: () => close(true), onCancel: () => close(false) })}
          </Section>
        </div>
      ) : items.length === 0 ? (
        <p className="panel p-10 text-center text-muted">{props.empty}</p>
      ) : (
        <ul className="panel divide-y divide-line p-4 text-sm wrap-anywhere sm:p-6">
          {items.map((it) => (
            <Row
              key={props.keyOf(it)}
              aside={
                <div className="flex items-start gap-2">
                  <button
                    type="button"
                    disabled={isBusy}
                    aria-label={`Edit ${nameOf(it)}`}
                    onClick={() => open(it)}
                    className="button-quiet"
                  >
                    Edit
                  </button>
                  {remove && (
                    <ActionButton
                      label="Remove"
                      subject={nameOf(it)}
                      question={`Remove the ${noun} “${nameOf(it)}”?`}
                      run={() => remove(it).then(() => setView({}))}
                    />
                  )}
                </div>
              }
            >
              {props.describe(it)}
            </Row>
          ))}
        </ul>
      )}
    </div>
  );
}
