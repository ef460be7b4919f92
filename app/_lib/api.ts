import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";
import type { AppRouter } from "@/server/trpc/router";

export type Inputs = inferRouterInputs<AppRouter>;
export type Outputs = inferRouterOutputs<AppRouter>;
export type Shop = Outputs["shop"]["get"];
export type Account = Outputs["account"]["get"];
export type Wallet = Outputs["wallet"]["get"];
export type Product = Outputs["catalog"]["list"]["products"][number];
export type Cart = Outputs["cart"]["get"];
export type Quote = Outputs["checkout"]["quote"];
export type Countries = Outputs["shop"]["countries"];
export type Order = Outputs["orders"]["get"];
export type OrderSummary = Outputs["orders"]["list"]["orders"][number];
export type SavedMethod = Outputs["savedMethods"]["list"]["methods"][number];
