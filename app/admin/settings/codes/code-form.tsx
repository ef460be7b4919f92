import { useForm } from "react-hook-form";
import { api } from "@/app/_lib/client";
import { editableAmount } from "@/lib/money";
import { Amount, Check, Pair, Select, Text } from "../../_form/controls";
import type { EditorProps } from "../../_form/editable-list";
import { Form } from "../../_form/form";
import {
  count,
  editablePercent,
  editableTime,
  localTime,
  money,
  optional,
  parsedBy,
  percent,
  required,
} from "../../_form/parsers";
import type { DiscountCode } from "../../_lib/types";
import { counted } from "../../_lib/words";

const KINDS = [
  { code: "rate", name: "A percentage" },
  { code: "amount", name: "A fixed sum" },
];

export function CodeForm({ item, onSaved, onCancel }: EditorProps<DiscountCode>) {
  const { version, currency } = item;
  const form = useForm(
    parsedBy(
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
    ),
  );
  const { control } = form;
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return (
    <Form
      form={form}
      send={api.manage.saveDiscountCode.mutate}
      onSaved={onSaved}
      onCancel={onCancel}
    >
      {version === 0 && (
        <Text
          control={control}
          name="code"
          label="Code"
          hint="Case and spaces are ignored. It cannot be changed later."
        />
      )}
      <Pair>
        <Select control={control} name="kind" label="Takes off" options={KINDS} />
        {form.watch("kind") === "rate" ? (
          <Text control={control} name="rate" label="Rate (%)" inputMode="decimal" />
        ) : (
          <Amount control={control} name="amount" label="Amount" currency={currency} />
        )}
        <Text
          control={control}
          name="expiresAt"
          label="Expires"
          hint={`${timeZone.replaceAll("_", " ")} time. Empty for never.`}
          type="datetime-local"
        />
        <Text
          control={control}
          name="useLimit"
          label="Use limit"
          hint={`${counted(item.uses, "use")} so far. Empty for no limit.`}
          inputMode="numeric"
        />
      </Pair>
      <Check control={control} name="isArchived" label="Archived, and so not accepted" />
    </Form>
  );
}
