import { Link } from "@/app/_components/link";
import { PageMessage } from "@/app/_components/page-message";

export default function UnknownPayment() {
  return (
    <PageMessage
      icon="alert"
      title="We don't recognize this link"
      detail="It says nothing about any payment. If you were paying, go back to the window where you began, or look for a receipt in your email before you pay again."
    >
      <Link href="/orders" className="button">
        See your orders
      </Link>
    </PageMessage>
  );
}
