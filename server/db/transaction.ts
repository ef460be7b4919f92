import type { Sent, Session, Text } from "./session";

type Work<Result> = (tx: Driver) => Promise<Result>;

/** The part of postgres.js that Drizzle calls. */
export interface Driver {
  unsafe(text: Text, values?: unknown[]): Sent;
  begin?<Result>(work: Work<Result>): Promise<Result>;
  savepoint?<Result>(work: Work<Result>): Promise<Result>;
  /** Only in a transaction. Takes the COMMIT along, which runs only if the statement succeeds. */
  commitAfter?(text: Text, values: unknown[]): Promise<unknown[][]>;
}

/** In place of postgres.js's `begin`, which waits for the last statement before it sends COMMIT. */
export async function commitOrRollBack<Result>(session: Session, work: Work<Result>) {
  let committed: Promise<unknown[][]> | undefined;
  let savepoints = 0;

  /** The transaction, or a savepoint in it. A straggler would land outside, and is refused. */
  async function inScope<Value>(run: Work<Value>, isOuterOver: () => boolean): Promise<Value> {
    let hasEnded = false;
    const isOver = () => hasEnded || isOuterOver();

    function refuseIfOver(): void {
      if (isOver()) throw new Error("The transaction has ended");
    }

    const scope: Driver = {
      // At once, so that statements run in the order of their calls however each is awaited. A read
      // that is sent along with a lock relies on that.
      unsafe(text, values) {
        refuseIfOver();
        return session.send(text, values);
      },

      commitAfter(text, values) {
        refuseIfOver();
        committed = session.sendWithCommit(text, values);
        return committed;
      },

      async savepoint(nested) {
        const name = `s${savepoints++}`;
        await scope.unsafe(`savepoint ${name}`);
        return inScope(nested, isOver).catch(async (error) => {
          await scope.unsafe(`rollback to ${name}`);
          throw error;
        });
      },
    };
    try {
      return await run(scope);
    } finally {
      hasEnded = true;
    }
  }

  try {
    const result = await inScope(work, () => committed !== undefined);
    if (committed) await committed;
    // ROLLBACK is how PostgreSQL answers when `work` has swallowed a failed statement.
    else if ((await session.send("commit")).command !== "COMMIT") {
      throw new Error("The transaction was rolled back");
    }
    return result;
  } catch (error) {
    await session.rollBack();
    throw error;
  }
}
