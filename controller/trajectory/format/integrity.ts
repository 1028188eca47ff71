// Hashes bundles and episodes incrementally, so that a document is never in memory as a single string.

import { createHash, type Hash } from 'node:crypto';
import type { JsonCursor } from './cursor.ts';
import { INTEGRITY, type Integrity } from './format.ts';
import { jsonShape, defineRecord, type RecordShape, type Shape } from './shape.ts';

/** Replaces the `integrity` field while the digest is computed. */
export const INTEGRITY_PLACEHOLDER: Integrity = {
  status: 'not_provided',
  algorithm: 'sha256',
  canonicalization: 'morphz-at-json-struct-order-v1',
};

const CHUNK_LENGTH = 1 << 16;
const INTEGRITY_LABEL = ',"integrity":';

/** Returns the canonical JSON of the field `name`: one string, or one string per entry for a list. */
type FieldSerializer = (name: string, shape: Shape<unknown>) => string | Iterable<string>;

/** Generators of already serialized list entries, keyed by field name. */
export type SerializedLists = Record<string, () => Iterable<string>>;

const formatDigest = (hash: Hash): string => `sha256:${hash.digest('hex')}`;

/** Yields the fragments whose concatenation is the input of the digest. */
function* generateFragments({ fields }: RecordShape<unknown>, serializeField: FieldSerializer): Generator<string> {
  let separator = '{';
  for (const [name, shape] of Object.entries(fields)) {
    const label = `${separator}"${name}":`;
    const text = serializeField(name, shape);
    if (name === 'integrity') yield label + INTEGRITY.write(INTEGRITY_PLACEHOLDER);
    else if (typeof text === 'string') yield label + text;
    else yield* generateListFragments(label, text);
    separator = ',';
  }
  yield '}';
}

function* generateListFragments(label: string, readEntries: Iterable<string>): Generator<string> {
  yield `${label}[`;
  let separator = '';
  for (const entry of readEntries) {
    yield separator + entry;
    separator = ',';
  }
  yield ']';
}

function generateDocumentFragments<T>(
  shape: RecordShape<T>,
  document: T,
  serializedLists: SerializedLists,
): Generator<string> {
  return generateFragments(shape, (name, field) => {
    const value = (document as Record<string, unknown>)[name];
    const { item } = field;
    if (!item) return field.write(value);
    return serializedLists[name]?.() ?? (value as unknown[]).values().map((entry) => item.write(entry));
  });
}

function hashFragments(fragments: Iterable<string>): string {
  const hash = createHash('sha256');
  for (const text of fragments) hash.update(text);
  return formatDigest(hash);
}

export const computeDocumentDigest = <T>(
  shape: RecordShape<T>,
  document: T,
  serializedLists: SerializedLists = {},
): string => hashFragments(generateDocumentFragments(shape, document, serializedLists));

export const buildIntegrity = (digest: string): Integrity => ({
  ...INTEGRITY_PLACEHOLDER,
  status: 'digest_provided',
  digest,
});

/** Yields the canonical JSON of `document`, one line per field and list entry, with a recomputed `integrity` field. */
export function* serializeWithDigest<T>(
  shape: RecordShape<T>,
  document: T,
  serializedLists: SerializedLists = {},
): Generator<Buffer> {
  const hash = createHash('sha256');
  const remaining = generateDocumentFragments(shape, document, serializedLists);
  let chunk = '';
  for (const fragment of remaining) {
    hash.update(fragment);
    if (fragment.startsWith(INTEGRITY_LABEL)) {
      // The digest also covers the fields after `integrity`.
      const tail = [...remaining];
      const integrityJson = INTEGRITY.write(buildIntegrity(formatDigest(hash.update(tail.join('')))));
      yield Buffer.from(`${chunk}${INTEGRITY_LABEL}${integrityJson}\n${tail.join('\n')}\n`);
      return;
    }
    chunk += `${fragment}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield Buffer.from(chunk);
    chunk = '';
  }
}

export interface ParsedDocument<T> {
  document: T;
  /** Computed from the content, independently of the digest that the file declares. */
  digest: string;
  /** Violations of the published schema, and content that the digest does not cover. */
  strictViolations: string[];
}

/** Functions that transform the entries of a list field after hashing, to reduce memory use. */
export type EntryTransforms<T> = {
  [Name in keyof T]?: T[Name] extends (infer Entry)[] ? (entry: Entry) => Entry : never;
};

const positionShape: Shape<unknown> = {
  ...jsonShape,
  read(cursor) {
    const restorePosition = cursor.savePosition();
    cursor.skipValue();
    return restorePosition;
  },
};

/** Locates all top-level fields, then parses them in canonical order, because a file may have any field order. */
export function parseAndHashDocument<T>(
  cursor: JsonCursor,
  shape: RecordShape<T>,
  transforms: EntryTransforms<T> = {},
): ParsedDocument<T> {
  const names = Object.keys(shape.fields);
  const positions = defineRecord(Object.fromEntries(names.map((name) => [name, positionShape]))).read(cursor);
  cursor.expectEnd();
  const values: Record<string, unknown> = {};

  function* readEntries(name: string, item: Shape<unknown>): Generator<string> {
    const transform = transforms[name as keyof T] as ((entry: unknown) => unknown) | undefined;
    const retainedEntries: unknown[] = [];
    for (let hasEntry = cursor.enterContainer('[]'); hasEntry; hasEntry = cursor.advanceEntry('[]')) {
      const entry = item.read(cursor);
      retainedEntries.push(transform ? transform(entry) : entry);
      yield item.write(entry);
    }
    values[name] = retainedEntries;
  }

  const digest = hashFragments(
    generateFragments(shape, (name, field) => {
      (positions[name] as () => void)();
      if (field.item) return readEntries(name, field.item);
      values[name] = field.read(cursor);
      return field.write(values[name]);
    }),
  );
  return {
    document: values as T,
    digest,
    strictViolations: [...cursor.strictViolations, ...listSchemaErrors(shape, values as T)],
  };
}

/** Returns the first schema error in each field of `document`. */
export const listSchemaErrors = <T>({ fields }: RecordShape<T>, document: T): string[] =>
  Object.entries(fields).flatMap(([name, field]) => {
    const schemaError = field.findError((document as Record<string, unknown>)[name]);
    return schemaError ? [`${name}${schemaError}.`] : [];
  });
