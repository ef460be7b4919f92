import type postgres from "postgres";

type Query = ReturnType<postgres.Sql["unsafe"]>;
type Rows = Awaited<Query>;

/** SQL with numbered parameters, or its parts between them. */
export type Text = string | TemplateStringsArray;

/** A statement on its way. Drizzle calls `values` at once when it wants each row as an array. */
export interface Sent extends PromiseLike<Rows> {
  values(): Promise<unknown[][]>;
}

interface Reserved {
  /** Builds a statement, which is sent once it is awaited or batched. */
  query(text: Text, values?: unknown[]): Query;
  batch: postgres.Sql["batch"];
}

/** Several statements in one text. Only the simple protocol takes that, and never in a batch. */
export const isScript = (text: Text, values?: unknown[]) =>
  typeof text === "string" && !values?.length && text.includes(";");

const ignore = () => {};

/** For a statement whose rows come through another promise than its own. */
function asSent(statement: Query, rows: Promise<Rows>): Sent {
  // As postgres.js does, so that a failure which nobody awaits cannot end the process.
  rows.catch(ignore);
  return Object.assign(rows, {
    values() {
      statement.values();
      return rows as Promise<never>;
    },
  });
}

export type Session = ReturnType<typeof createSession>;

/**
 * Sends one transaction's statements in the order of their calls. The `opening` ones share a batch,
 * and so a round trip, with the first: PostgreSQL skips the rest of a batch after an error. Later
 * ones wait for that batch, since after a failed BEGIN each would commit by itself. If the batch
 * fails, they fail with its error, unsent.
 *
 * Results come through the batch's own promise. On a lost connection, its parts are never settled.
 */
export function createSession({ query, batch }: Reserved, opening: string[]) {
  let opened: Promise<Rows[]> | undefined;
  let isOpen = false;

  function open(...first: Query[]): Promise<Rows[]> {
    opened = batch([...opening.map((text) => query(text)), ...first]);
    opened.then(() => {
      isOpen = true;
    }, ignore);
    return opened;
  }

  return {
    send(text: Text, values?: unknown[]): Sent {
      const statement = query(text, values);
      if (isOpen) return statement.execute();
      const rows =
        opened || isScript(text, values)
          ? (opened ?? open()).then(() => statement.execute())
          : open(statement).then((results) => results.at(-1) as Rows);
      return asSent(statement, rows);
    },

    /** Resolves to the statement's rows, as arrays. The COMMIT runs only if it succeeds. */
    sendWithCommit(text: Text, values: unknown[]): Promise<unknown[][]> {
      const last = query(text, values);
      last.values();
      const both = [last, query("commit")];
      const sent = isOpen ? batch(both) : (opened?.then(() => batch(both)) ?? open(...both));
      return sent.then((results) => results.at(-2) as never);
    },

    /** Goes after any statement that is still waiting, which would otherwise land outside. */
    async rollBack(): Promise<void> {
      if (!opened) return;
      await opened.catch(ignore);
      await query("rollback").catch(ignore);
    },
  };
}

/** The same for a pooler: each statement is sent only when the one before it has been answered. */
export function createSerialSession(query: Reserved["query"], opening: string[]): Session {
  let opened: Promise<unknown> | undefined;
  let previous: Promise<unknown> = Promise.resolve();

  function inTurn<Result>(run: () => Promise<Result>): Promise<Result> {
    opened ??= query(opening.join("; ")).execute();
    const result = previous.then(() => opened).then(run);
    previous = result.catch(ignore);
    return result;
  }

  return {
    send(text, values) {
      const statement = query(text, values);
      return asSent(
        statement,
        inTurn(() => statement),
      );
    },

    sendWithCommit: (text, values) =>
      inTurn(async () => {
        const rows = await query(text, values).values();
        await query("commit");
        return rows;
      }),

    async rollBack() {
      if (!opened) return;
      await previous;
      await query("rollback").catch(ignore);
    },
  };
}
