import { type ReactNode, useState } from "react";
import { useForm } from "react-hook-form";
import { Field } from "@/app/_components/field";
import { useHydrated } from "@/app/_hooks/use-browser";
import type { Inputs } from "@/app/_lib/api";
import { api, fieldErrorsOf } from "@/app/_lib/client";
import { LocalTime } from "@/app/orders/local-time";
import { nameUnits, unitsToShip } from "@/lib/units";
import { ActionError, UndoParcel, useAction, useMarkShipped } from "../../_components/actions";
import { Section } from "../../_components/section";
import { UnitSelect } from "../../_form/controls";
import type { OrderDetails } from "../../_lib/types";

type Parcel = OrderDetails["parcels"][number];
type Tracking = Omit<Inputs["admin"]["setTracking"], "parcelId">;

export function ParcelsPanel({ details }: { details: OrderDetails }) {
  const { order, lines, parcels } = details;
  const markShipped = useMarkShipped(order.id, parcels);
  // A parcel takes all that is owed, unless staff choose fewer. What is owed can fall meanwhile.
  const [chosen, setChosen] = useState<Record<string, number>>({});
  const owed = lines
    .filter((line) => order.chargedBack === 0 && unitsToShip(line) > 0)
    .map((line) => ({
      line,
      quantity: Math.min(chosen[line.productId] ?? Infinity, unitsToShip(line)),
    }));
  const contents = owed
    .filter(({ quantity }) => quantity > 0)
    .map(({ line, quantity }) => ({ productId: line.productId, quantity }));

  return (
    <Section title="Parcels">
      <ul className="empty:hidden mb-4 space-y-4">
        {parcels.map((parcel) => (
          <ParcelItem key={parcel.id} parcel={parcel} lines={lines} />
        ))}
      </ul>
      {owed.length === 0 ? (
        <p className="text-muted">
          {order.chargedBack > 0
            ? "Nothing ships while the payment is charged back."
            : "Nothing is left to ship."}
        </p>
      ) : (
        <TrackingForm
          // A new parcel starts with an empty form.
          key={parcels.length}
          label="Mark shipped"
          error={markShipped.error}
          isDisabled={markShipped.isPending || contents.length === 0}
          onSubmit={(tracking) =>
            markShipped.mutate({ ...tracking, lines: contents }, { onSuccess: () => setChosen({}) })
          }
        >
          {owed.map(({ line, quantity }) => (
            <UnitSelect
              key={line.productId}
              label={`${line.name} in this parcel`}
              max={unitsToShip(line)}
              value={quantity}
              onChange={(units) => setChosen({ ...chosen, [line.productId]: units })}
            />
          ))}
        </TrackingForm>
      )}
      <ActionError error={markShipped.error} />
    </Section>
  );
}

function ParcelItem({ parcel, lines }: { parcel: Parcel; lines: OrderDetails["lines"] }) {
  const { id: parcelId, carrier, trackingUrl } = parcel;
  const [isEditing, setIsEditing] = useState(false);
  const save = useAction((tracking: Tracking) =>
    api.admin.setTracking.mutate({ parcelId, ...tracking }),
  );
  return (
    <li className="space-y-2 border-b border-line pb-4">
      <p className="font-medium">{nameUnits(parcel.lines, lines).join(", ")}</p>
      <p className="text-muted">
        Shipped <LocalTime iso={parcel.shippedAt} />
        {carrier && <bdi> by {carrier}</bdi>}
      </p>
      {trackingUrl && (
        <a href={trackingUrl} rel="noreferrer" className="link inline-block py-1">
          Track this parcel
        </a>
      )}
      {isEditing ? (
        <TrackingForm
          label="Save tracking"
          initial={parcel}
          error={save.error}
          isDisabled={save.isPending}
          onSubmit={(tracking) => save.mutate(tracking, { onSuccess: () => setIsEditing(false) })}
        />
      ) : (
        <div className="flex flex-wrap items-start gap-2">
          <button type="button" onClick={() => setIsEditing(true)} className="button-quiet">
            Edit tracking
          </button>
          <UndoParcel parcelId={parcelId} />
        </div>
      )}
      <ActionError error={save.error} />
    </li>
  );
}

function TrackingForm(props: {
  label: string;
  initial?: Tracking;
  error: Error | null;
  isDisabled: boolean;
  onSubmit(tracking: Tracking): void;
  children?: ReactNode;
}) {
  const { carrier, trackingUrl } = props.initial ?? {};
  const { register, handleSubmit } = useForm<Tracking>({ defaultValues: { carrier, trackingUrl } });
  const orNull = { setValueAs: (text: string | null) => text?.trim() || null };
  const errors = fieldErrorsOf(props.error);
  return (
    <form method="dialog" onSubmit={handleSubmit(props.onSubmit)} className="grid gap-4">
      {props.children}
      <Field label="Carrier (optional)" error={errors?.carrier} {...register("carrier", orNull)} />
      <Field
        label="Tracking link (optional)"
        inputMode="url"
        autoComplete="off"
        error={errors?.trackingUrl}
        {...register("trackingUrl", orNull)}
      />
      <button
        type="submit"
        disabled={!useHydrated() || props.isDisabled}
        // The form comes back at once for what is left, and must not catch the rest of a double click.
        onClick={(event) => event.detail > 1 && event.preventDefault()}
        className="button-quiet"
      >
        {props.label}
      </button>
    </form>
  );
}
