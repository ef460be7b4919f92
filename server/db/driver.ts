import type postgres from "postgres";
import { isReadOnlyError } from "./errors";
import { createSerialSession, createSession, isScript, type Text } from "./session";
import { commitOrRollBack, type Driver } from "./transaction";

/** PostgreSQL's type `unknown`: "work the type out from the statement". */
const UNKNOWN_TYPE = 705;

/**
 * Stands between Drizzle and postgres.js, to spend fewer round trips than they do by themselves.
 * `opening` is the SQL that starts a transaction.
 */
export function createDriver(
  pool: postgres.Sql,
  opening: string[],
  { canPipeline = true, onReadOnly = () => {} } = {},
): Driver {
  function noticeReadOnly(error: unknown): void {
    if (isReadOnlyError(error)) onReadOnly();
  }

  // postgres.js sends untyped parameters in two trips. A process that is paused between them holds
  // its locks for ever, since the idle timeout runs only between statements.
  const declareType = (value: unknown) => pool.typed(value, UNKNOWN_TYPE) as never;

  function queryOn(sql: postgres.ISql, text: Text, values: unknown[] = []) {
    if (typeof text !== "string") return sql(text, ...values.map(declareType));
    const options = { prepare: true, simple: isScript(text, values) };
    return sql.unsafe(text, values.map(declareType), options);
  }

  return {
    unsafe(text, values) {
      const statement = queryOn(pool, text, values);
      statement.catch(noticeReadOnly);
      return statement;
    },
    async begin(work) {
      const connection = await pool.reserve();
      const query = (text: Text, values?: unknown[]) => queryOn(connection, text, values);
      const session = canPipeline
        ? createSession({ query, batch: connection.batch }, opening)
        : createSerialSession(query, opening);
      try {
        return await commitOrRollBack(session, work);
      } catch (error) {
        noticeReadOnly(error);
        throw error;
      } finally {
        // The pool closes a connection that comes back in the middle of a transaction.
        connection.release();
      }
    },
  };
}
