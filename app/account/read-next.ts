import { safeNextPath } from "@/app/_lib/next-path";

export interface NextProps {
  searchParams: Promise<{ next?: string | string[] }>;
}

export async function readNext({ searchParams }: NextProps): Promise<string> {
  return safeNextPath((await searchParams).next);
}
