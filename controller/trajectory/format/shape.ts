import type { JsonCursor } from './cursor.ts';
import { serializeCanonicalJson, type Json } from './json.ts';
import { Numeral } from './numbers.ts';
import { canonicalizeTime, isRfc3339 } from './time.ts';

/** The schema of a value in the trajectory format, used for parsing, canonical serialization and validation. */
export interface Shape<T> {
  /** Parses a value. Accepts every input that the reference implementation accepts. */
  read(cursor: JsonCursor): T;
  write(value: T): string;
  /** Returns the first violation of the published schema in `value`, as a suffix for the value's path. */
  findError(value: T): string | undefined;
  optional?: true;
  /** The shape of the entries. Set only for lists. */
  item?: Shape<unknown>;
}

export type Fields = Record<string, Shape<unknown>>;
export type RecordShape<T> = Shape<T> & { fields: Fields };
export type ValueOf<S> = S extends { read(cursor: JsonCursor): infer T } ? T : never;

type OptionalNames<F> = { [Name in keyof F]: F[Name] extends { optional: true } ? Name : never }[keyof F];
type Values<F> = { [Name in Exclude<keyof F, OptionalNames<F>>]: ValueOf<F[Name]> } & {
  [Name in OptionalNames<F>]?: ValueOf<F[Name]>;
};

const acceptAnyValue = (): undefined => undefined;

export const jsonShape: Shape<Json> = {
  read: (cursor) => cursor.readValue(),
  write: serializeCanonicalJson,
  findError: acceptAnyValue,
};

export const stringShape: Shape<string> = {
  read: (cursor) => cursor.readString(),
  write: (value) => JSON.stringify(value),
  findError: (value) => (value.isWellFormed() ? undefined : ' contains a lone surrogate'),
};

/** Returns `shape` with an additional constraint, which reports `errorMessage` if `predicate` is false. */
const addConstraint = <T>(shape: Shape<T>, predicate: (value: T) => boolean, errorMessage: string): Shape<T> => ({
  ...shape,
  findError: (value) => (predicate(value) ? shape.findError(value) : ` ${errorMessage}`),
});

export const requireNonEmpty = <T extends { length: number }>(shape: Shape<T>): Shape<T> =>
  addConstraint(shape, (value) => value.length > 0, 'is empty');

export const requireUnique = (shape: Shape<string[]>): Shape<string[]> =>
  addConstraint(shape, (values) => new Set(values).size === values.length, 'has a duplicate entry');

export const defineEnum = (choices: readonly string[]): Shape<string> =>
  addConstraint(stringShape, (value) => choices.includes(value), `is not one of ${choices.join(', ')}`);

export const booleanShape: Shape<boolean> = {
  read(cursor) {
    const value = cursor.readValue();
    return typeof value === 'boolean' ? value : cursor.throwParseError('Expected true or false');
  },
  write: String,
  findError: acceptAnyValue,
};

const isCount = (value: Json): value is number | Numeral =>
  value instanceof Numeral
    ? /^\d+$/.test(value.text)
    : typeof value === 'number' && /^\d+$/.test(serializeCanonicalJson(value));

export const countShape: Shape<number | Numeral> = {
  read(cursor) {
    const value = cursor.readValue();
    return isCount(value) ? value : cursor.throwParseError('Expected a non-negative integer');
  },
  write: serializeCanonicalJson,
  findError: (value) => (isCount(value) ? undefined : ' is not a non-negative integer'),
};

/** A timestamp. `read` canonicalizes it, and `write` expects a canonical value. */
export const timeShape: Shape<string> = {
  ...stringShape,
  read(cursor) {
    const timestamp = cursor.readString();
    if (!isRfc3339(timestamp))
      cursor.addStrictViolation(`The timestamp ${JSON.stringify(timestamp)} is not in RFC 3339 format`);
    return canonicalizeTime(timestamp) ?? cursor.throwParseError('Expected a timestamp');
  },
};

export const makeOptional = <T>(shape: Shape<T>): Shape<T> & { optional: true } => ({ ...shape, optional: true });

function findFirstError<K, T>(entries: Iterable<[K, T]>, shape: Shape<T>): string | undefined {
  for (const [key, value] of entries) {
    const schemaError = shape.findError(value);
    if (schemaError) return `[${JSON.stringify(key)}]${schemaError}`;
  }
  return undefined;
}

export const defineList = <T>(item: Shape<T>): Shape<T[]> => ({
  item,
  read: (cursor) => cursor.readArray(() => item.read(cursor)),
  write: (values) => `[${values.map((value) => item.write(value)).join(',')}]`,
  findError: (values) => findFirstError(values.entries(), item),
});

export const defineMap = <T extends Json>(member: Shape<T>): Shape<Record<string, T>> => ({
  read: (cursor) => cursor.readObject(() => member.read(cursor)),
  write: serializeCanonicalJson,
  findError: (values) => findFirstError(Object.entries(values), member),
});

/** Defines an object shape. Fields are serialized and hashed in the order of `fields`. */
export function defineRecord<F extends Fields>(fields: F): RecordShape<Values<F>> {
  const shapesByName = new Map(Object.entries(fields));
  const orderedFields = [...shapesByName].map(([name, shape]) => ({ name, shape, label: `"${name}":` }));
  const isAbsent = (shape: Shape<unknown>, value: unknown): boolean =>
    shape.optional === true && (value === undefined || value === null);

  return {
    fields,
    read(cursor) {
      const values: Record<string, unknown> = {};
      for (let hasEntry = cursor.enterContainer('{}'); hasEntry; hasEntry = cursor.advanceEntry('{}'))
        readField(cursor, shapesByName, values);
      const missingField = orderedFields.find(({ name, shape }) => !shape.optional && values[name] === undefined);
      return missingField
        ? cursor.throwParseError(`The field "${missingField.name}" is missing`)
        : (values as Values<F>);
    },
    write(values: Record<string, unknown>) {
      const presentFields = orderedFields.filter(({ name, shape }) => !isAbsent(shape, values[name]));
      return `{${presentFields.map(({ name, shape, label }) => label + shape.write(values[name])).join(',')}}`;
    },
    findError(values: Record<string, unknown>) {
      for (const { name, shape } of orderedFields) {
        const schemaError = isAbsent(shape, values[name]) ? undefined : shape.findError(values[name]);
        if (schemaError) return `.${name}${schemaError}`;
      }
      return undefined;
    },
  };
}

function readField(cursor: JsonCursor, shapes: Map<string, Shape<unknown>>, values: Record<string, unknown>): void {
  const name = cursor.readKey();
  const shape = shapes.get(name);
  if (!shape) {
    cursor.addStrictViolation(`The digest does not cover the unknown field ${JSON.stringify(name)}`);
    cursor.readValue();
  } else if (Object.hasOwn(values, name)) {
    cursor.throwParseError(`The field "${name}" is duplicated`);
  } else if (shape.optional && cursor.isNextCharacter('n')) {
    cursor.addStrictViolation(`The field "${name}" is null instead of absent`);
    values[name] = cursor.readValue() ?? undefined;
  } else {
    values[name] = shape.read(cursor);
  }
}
