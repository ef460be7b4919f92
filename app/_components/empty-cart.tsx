import { Link } from "./link";
import { PageMessage } from "./page-message";

export function EmptyCart() {
  return (
    <PageMessage icon="bag" title="Your cart is empty" detail="Whatever you add will wait here.">
      <Link href="/" className="button">
        Browse the shop
      </Link>
    </PageMessage>
  );
}
