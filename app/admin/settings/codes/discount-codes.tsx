"use client";

import { Badge } from "@/app/_components/badge";
import { useMoney } from "@/app/_hooks/use-shop";
import { api } from "@/app/_lib/client";
import { LocalTime } from "@/app/orders/local-time";
import { editableAmount } from "@/lib/money";
import { Amount, Check, Pair, Select, Text } from "../../_form/controls";
import { EditableList, type EditorProps } from "../../_form/editable-list";
import { Form, useParsedForm } from "../../_form/form";
import {
  count,
  editablePercent,
  editableTime,
  localTime,
  money,
  optional,
  percent,
  required,
} from "../../_form/parsers";
import type { DiscountCode } from "../../_lib/types";
import { counted } from "../../_lib/words";

const BLANK: DiscountCode = {
  ...{ code: "", version: 0, rate: null, amount: null },
  ...{ expiresAt: null, useLimit: null, uses: 0 },
  ...{ isArchived: false, isExpired: false, isUsedUp: false },
};

export function DiscountCodes({ codes, currency }: { codes: DiscountCode[]; currency: string }) {
  const show = useMoney();
  return (
    <EditableList
      title="Discount codes"
      noun="code"
      empty="There are no codes yet."
      items={codes}
      currency={currency}
      create={() => BLANK}
      keyOf={(it) => it.code}
      nameOf={(it) => it.code}
      edit={(props) => <CodeForm {...props} />}
      describe={({ code, rate, amount, uses, useLimit, expiresAt, ...state }) => (
        <>
          <p className="font-medium">
            <bdi>{code}</bdi> <CodeBadge {...state} />
          </p>
          <p className="text-muted">
            {rate === null ? show(amount ?? 0, currency) : `${editablePercent(rate)}%`} off ·{" "}
            {useLimit === null ? counted(uses, "use") : `${uses} of ${counted(useLimit, "use")}`}
            {expiresAt && (
              <>
                {" "}
                · until <LocalTime iso={expiresAt} />
              </>
            )}
          </p>
        </>
      )}
    />
  );
}

/** Why the checkout would refuse the code, in the order in which it looks. */
function CodeBadge(code: Pick<DiscountCode, "isArchived" | "isExpired" | "isUsedUp">) {
  if (code.isArchived) return <Badge tone="quiet">Archived</Badge>;
  if (code.isExpired) return <Badge tone="waiting">Expired</Badge>;
  return code.isUsedUp && <Badge tone="waiting">Used up</Badge>;
}

const KINDS = [
  { code: "rate", name: "A percentage" },
  { code: "amount", name: "A fixed sum" },
];

function CodeForm({ item, ...exits }: EditorProps<DiscountCode>) {
  const { version, currency } = item;
  const { form, field } = useParsedForm(
    {
      code: item.code,
      kind: item.amount === null ? "rate" : "amount",
      rate: item.rate === null ? "" : editablePercent(item.rate),
      amount: item.amount === null ? "" : editableAmount(item.amount, currency),
      expiresAt: item.expiresAt ? editableTime(item.expiresAt) : "",
      useLimit: String(item.useLimit ?? ""),
      isArchived: item.isArchived,
    },
    ({ kind, isArchived }, parse) => ({
      ...{ isArchived, version, currency },
      code: parse("code", required("Enter a code.")),
      rate: kind === "rate" ? parse("rate", percent) : null,
      amount: kind === "amount" ? parse("amount", money(currency)) : null,
      expiresAt: parse("expiresAt", optional(localTime)),
      useLimit: parse("useLimit", optional(count)),
    }),
  );
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return (
    <Form form={form} send={api.manage.saveDiscountCode.mutate} {...exits}>
      {version === 0 && (
        <Text
          {...field("code")}
          label="Code"
          hint="Case and spaces are ignored. It cannot be changed later."
        />
      )}
      <Pair>
        <Select {...field("kind")} label="Takes off" options={KINDS} />
        {form.watch("kind") === "rate" ? (
          <Text {...field("rate")} label="Rate (%)" inputMode="decimal" />
        ) : (
          <Amount {...field("amount")} label="Amount" currency={currency} />
        )}
        <Text
          {...field("expiresAt")}
          label="Expires"
          hint={`${timeZone.replaceAll("_", " ")} time. Empty for never.`}
          type="datetime-local"
        />
        <Text
          {...field("useLimit")}
          label="Use limit"
          hint={`${counted(item.uses, "use")} so far. Empty for no limit.`}
          inputMode="numeric"
        />
      </Pair>
      <Check {...field("isArchived")} label="Archived, and so not accepted" />
    </Form>
  );
}
