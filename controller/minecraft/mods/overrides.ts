import * as z from 'zod';
import { parseWithSchema, parseLoaderJson, type Relation, relationsSchema } from './loader-json.ts';
import type { Manifest } from './manifest.ts';

const RELATION_KINDS = ['depends', 'breaks', 'recommends', 'suggests', 'conflicts'];

/** The key `kind` replaces a mod's relations of that kind. Otherwise `-kind` removes and `+kind` adds relations. */
const relationChangesSchema = z.partialRecord(
  z.enum(RELATION_KINDS.flatMap((kind) => [kind, `-${kind}`, `+${kind}`])),
  relationsSchema,
);

const overridesFileSchema = z
  .record(z.string(), z.unknown())
  .refine((file) => Object.keys(file)[0] === 'version', 'its first key must be "version"')
  .pipe(z.strictObject({ version: z.literal(1), overrides: z.record(z.string(), relationChangesSchema).default({}) }));

/** The relation changes, keyed by mod id. */
export type Overrides = Map<string, z.infer<typeof relationChangesSchema>>;

/** Parses config/fabric_loader_dependencies.json. Throws a `SyntaxError` if the loader would reject `text`. */
export const parseOverrides = (text: string): Overrides =>
  new Map(Object.entries(parseWithSchema(overridesFileSchema, parseLoaderJson(text)).overrides));

export function getEffectiveRelations(mod: Manifest, kind: 'depends' | 'breaks', overrides: Overrides): Relation[] {
  const { [kind]: replaced, [`-${kind}`]: removed = [], [`+${kind}`]: added = [] } = overrides.get(mod.id) ?? {};
  return replaced ?? [...mod[kind].filter(({ id }) => !removed.some((other) => other.id === id)), ...added];
}
