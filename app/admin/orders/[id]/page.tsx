import type { Metadata } from "next";
import { notFoundIfRefused } from "@/app/_lib/page-data";
import { orderNumber } from "@/lib/protocol";
import { requireStaff } from "../../_lib/staff";
import { OrderView } from "./order-view";

interface Props {
  params: Promise<{ id: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Order ${orderNumber((await params).id)}` };
}

export default async function OrderPage({ params }: Props) {
  const { id } = await params;
  const { admin, email } = await requireStaff(`/admin/orders/${id}`);
  const details = await admin.order({ orderId: id }).catch(notFoundIfRefused);
  return <OrderView key={`${id} ${email}`} initial={details} staffEmail={email} />;
}
