"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { SelectField } from "@/app/_components/field";
import { ItemPayment } from "@/app/_components/item-payment";
import { api } from "../_lib/client";

export default function BookPage() {
  const { data: slots = [] } = useQuery({
    queryKey: ["slots"],
    queryFn: () => api.bookings.slots.query(),
  });
  const [slotId, setSlotId] = useState("");
  const slot = slots.find(({ id }) => id === slotId);
  return (
    <ItemPayment
      title="Book a lesson"
      mutation={api.bookings.book}
      item={slot && { price: slot.price, input: { slotId } }}
    >
      <SelectField label="Slot" value={slotId} onChange={(event) => setSlotId(event.target.value)}>
        <option value="">Choose a slot</option>
        {slots.map(({ id, name, isFree, isMine }) => (
          <option key={id} value={id} disabled={!isFree}>
            {isMine ? `${name} (yours)` : name}
          </option>
        ))}
      </SelectField>
    </ItemPayment>
  );
}
