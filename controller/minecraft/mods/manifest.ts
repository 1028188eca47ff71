import * as z from 'zod';
import { parseWithSchema, parseLoaderJson, type Relation, relationsSchema } from './loader-json.ts';
import { parseVersion } from './versions.ts';

/** The fields of a fabric.mod.json that determine whether the mod is loaded. */
export interface Manifest {
  id: string;
  version: string;
  /** Aliases of `id`, with the same `version`. */
  provides: string[];
  clientOnly: boolean;
  depends: Relation[];
  breaks: Relation[];
}

const text = z.string();
const texts = z.array(text);
const textByKey = z.record(text, text);
const modId = text.regex(/^[a-z][a-z0-9_-]{1,63}$/, 'expected 2 to 64 of a-z, 0-9, _ and -, starting with a letter');
const version = text.min(1).transform((rawVersion) => parseVersion(rawVersion).text);
const environment = text.toLowerCase().pipe(z.enum(['', '*', 'client', 'server']));
const scalar = z.union([text, z.number()]);
const entrypoint = z.union([text, z.object({ adapter: scalar.optional(), value: scalar })]);
const people = z.array(z.union([text, z.object({ name: text, contact: textByKey.optional() })]));
const iconsBySize = z.record(text.regex(/^\+?0*[1-9]\d*$/), text).refine((icons) => Object.keys(icons).length > 0);

/** The loader only logs a warning for an entry that is neither a string nor an object. */
const mixin = z.union([
  z.object({ config: text, environment: environment.optional() }),
  z
    .unknown()
    .refine((entry) => typeof entry !== 'object' || entry === null || Array.isArray(entry), 'expected a config'),
]);

const mixinConfigName = z.union([text, z.object({ config: text }).transform(({ config }) => config)]);

// The loader rejects a mod if any field has the wrong type, so fields that labfleet does not use are validated too.
const schema1 = z
  .object({
    provides: z.array(modId),
    environment,
    jars: z.array(z.object({ file: text })),
    depends: relationsSchema,
    breaks: relationsSchema,
    recommends: relationsSchema,
    suggests: relationsSchema,
    conflicts: relationsSchema,
    entrypoints: z.record(text, z.array(entrypoint)),
    mixins: z.array(mixin),
    accessWidener: text,
    name: text,
    description: text,
    authors: people,
    contributors: people,
    contact: textByKey,
    license: z.union([text, texts]),
    icon: z.union([text, iconsBySize]),
    languageAdapters: textByKey,
    custom: z.object(),
  })
  .partial()
  .extend({ id: modId, version });

const legacyMixins = z.union([text, texts]).nullish();
const legacyPeople = z.array(z.union([text, z.object({ name: text, email: text, website: text }).partial()]));

const schema0 = z
  .object({
    side: text,
    requires: relationsSchema,
    conflicts: relationsSchema,
    recommends: relationsSchema,
    mixins: z.object({ client: legacyMixins, common: legacyMixins, server: legacyMixins }),
    initializer: text,
    initializers: texts,
    name: text,
    description: text,
    authors: legacyPeople,
    contributors: legacyPeople,
    links: z.union([text, z.object({ homepage: text, issues: text, sources: text }).partial()]),
    license: text,
  })
  .partial()
  .extend({ id: modId, version });

const header = z.object({ schemaVersion: z.literal([0, 1]).default(0) });

/** Throws a `SyntaxError` if the loader would reject `source`. `jars` lists the zip entries of nested mods. */
export function parseManifest(source: string): Manifest & { jars: string[]; mixinConfigs: string[] } {
  const json = parseLoaderJson(source);
  if (parseWithSchema(header, json).schemaVersion === 0) {
    const { id, version, side, requires = [], conflicts = [], mixins } = parseWithSchema(schema0, json);
    const mixinConfigs = [mixins?.common ?? [], mixins?.server ?? []].flat();
    return {
      id,
      version,
      provides: [],
      clientOnly: side === 'client',
      depends: requires,
      breaks: conflicts,
      jars: [],
      mixinConfigs,
    };
  }
  const {
    id,
    version,
    provides = [],
    environment,
    depends = [],
    breaks = [],
    jars = [],
    mixins = [],
  } = parseWithSchema(schema1, json);
  const mixinConfigs = mixins.flatMap((entry) => mixinConfigName.safeParse(entry).data ?? []);
  const clientOnly = environment === 'client';
  return { id, version, provides, clientOnly, depends, breaks, jars: jars.map(({ file }) => file), mixinConfigs };
}
