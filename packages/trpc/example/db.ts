// The app has this already. node-postgres and PGlite work too.
import { drizzle } from "drizzle-orm/postgres-js";
import * as schema from "./schema";

export const db = drizzle(process.env.DATABASE_URL ?? "", { schema });
