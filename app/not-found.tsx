import { Link } from "./_components/link";
import { PageMessage } from "./_components/page-message";

export default function NotFound() {
  return (
    <PageMessage
      icon="alert"
      title="We can't find that page"
      detail="If it is a receipt, use the link in its email, or sign in."
    >
      <Link href="/" className="button">
        Browse the shop
      </Link>
    </PageMessage>
  );
}
