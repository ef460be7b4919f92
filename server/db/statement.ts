import {
  Column,
  type DriverValueDecoder,
  is,
  Param,
  Placeholder,
  type SQL,
  sql,
} from "drizzle-orm";
import type {
  PgPreparedQuery,
  PreparedQueryConfig,
  SelectedFieldsOrdered,
} from "drizzle-orm/pg-core";
import type { Database } from "./client";
import type { Text } from "./session";
import type { Driver } from "./transaction";

type Values = Record<string, unknown>;
type Send = (text: Text, params: unknown[]) => Promise<unknown[][]>;

interface Builder<Config extends PreparedQueryConfig> {
  prepare(name: string): PgPreparedQuery<Config>;
}

const driverOf = (db: Database) => (db._.session as unknown as { client: Driver }).client;

/**
 * A Drizzle query with placeholders, for the paths that every payment takes. Its SQL is built once,
 * since building it costs more than PostgreSQL needs to run it. Drizzle's own `prepare` stays tied
 * to the pool, outside the caller's transaction. This runs on whichever `db` it is given.
 */
export function statement<Config extends PreparedQueryConfig>(
  build: (db: Database) => Builder<Config>,
) {
  let compiled: ReturnType<typeof compile> | undefined;

  function run(db: Database, values: Values, send: Send): Promise<Config["execute"]> {
    compiled ??= compile(build(db).prepare(""));
    return send(compiled.text, compiled.encode(values)).then(compiled.decode);
  }

  return Object.assign(
    (db: Database, values: Values = {}) =>
      run(db, values, (text, params) => driverOf(db).unsafe(text, params).values()),
    {
      /** Runs it last, and commits in the same round trip unless it fails. */
      andCommit(tx: Database, values: Values = {}) {
        const { commitAfter } = driverOf(tx);
        if (!commitAfter) throw new Error("There is no transaction to commit");
        return run(tx, values, commitAfter);
      },
    },
  );
}

/** For each name, text or whatever stands for it in a statement. */
export type Given<Name extends string> = Record<Name, string | Placeholder | SQL>;

export function placeholders<Name extends string>(...names: Name[]): Record<Name, Placeholder> {
  return Object.fromEntries(names.map((name) => [name, sql.placeholder(name)])) as never;
}

function compile(prepared: PgPreparedQuery<PreparedQueryConfig>) {
  const { sql: text, params } = prepared.getQuery();
  const encoders = params.map(encoderOf);
  const columns = (prepared as { fields?: SelectedFieldsOrdered }).fields?.map(columnOf);

  function decodeRow(row: unknown[]): Values {
    const decoded: Values = {};
    columns?.forEach(({ name, decoder }, index) => {
      decoded[name] = row[index] === null ? null : decoder.mapFromDriverValue(row[index]);
    });
    return decoded;
  }

  return {
    text: asTemplate(text, params.length),
    encode: (values: Values) => encoders.map((encode) => encode(values)),
    decode: (rows: unknown[][]) => (columns ? Array.from(rows, decodeRow) : rows),
  };
}

/** postgres.js finds a template's prepared statement by identity, where it must hash a string. */
function asTemplate(text: string, parameterCount: number): Text {
  const parts = text.split(/\$\d+/);
  // There are more parts when a literal, such as '$5 off', looks like a parameter.
  return parts.length === parameterCount + 1 ? Object.assign(parts, { raw: parts }) : text;
}

/** A placeholder whose value is undefined becomes NULL, and never the column's default. */
function encoderOf(param: unknown): (values: Values) => unknown {
  if (is(param, Placeholder)) return (values) => values[param.name] ?? null;
  if (!is(param, Param) || !is(param.value, Placeholder)) return () => param;
  const { encoder, value } = param;
  return (values) => {
    const given = values[value.name] ?? null;
    return given === null ? null : encoder.mapToDriverValue(given);
  };
}

function columnOf({ path: [name, ...deeper], field }: SelectedFieldsOrdered[number]) {
  if (!name || deeper.length > 0) throw new Error("A statement must select a flat object");
  const expression = (field as SQL.Aliased).sql ?? field;
  const decoder = is(field, Column)
    ? field
    : (expression as unknown as { decoder: Decoder }).decoder;
  return { name, decoder };
}

type Decoder = DriverValueDecoder<unknown, unknown>;
