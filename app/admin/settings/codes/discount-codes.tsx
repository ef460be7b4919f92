"use client";

import { Badge } from "@/app/_components/badge";
import { useMoney } from "@/app/_hooks/use-shop";
import { LocalTime } from "@/app/orders/local-time";
import { EditableList } from "../../_form/editable-list";
import { editablePercent } from "../../_form/parsers";
import type { DiscountCode } from "../../_lib/types";
import { counted } from "../../_lib/words";
import { CodeForm } from "./code-form";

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
