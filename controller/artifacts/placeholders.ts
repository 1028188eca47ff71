// Expands the `${name}` placeholders that a Gradle build's `processResources` task would expand.

import { createTerminalError } from '../util/failure.ts';
import type { PackFile } from '../minecraft/datapack.ts';
import type { Lock } from './lock.ts';

export type PlaceholderValues = ReadonlyMap<string, string>;

/** The JSON files that the loader and the game read as metadata. No placeholder may remain in them. */
const METADATA_FILE = /^(fabric\.mod\.json|pack\.mcmeta|[^/]*mixins?\b[^/]*\.json)$/;

/** Other text may be a template that the mod expands at run time, so only `${version}` is replaced there. */
const TEXT_RESOURCE = /\.(json|properties|txt|mcmeta|ya?ml)$/i;

const BRACED_PLACEHOLDER = /\$\{([^{}\n]*)\}/g;

/** Groovy also expands `$name`. That form matches only as a whole value or version bound, to exclude `Outer$Inner`. */
const METADATA_PLACEHOLDER = new RegExp(
  `${BRACED_PLACEHOLDER.source}|(?<=:\\s*"[~^<>=]*)\\$([A-Za-z_][\\w.]*)(?=")`,
  'g',
);

const DEFAULT_VERSION = '0.1.0';

/** An explicit `version` takes precedence over gradle.properties, which takes precedence over the Lock. */
export function collectPlaceholderValues(
  gradleProperties: Record<string, string>,
  { game, mods }: Pick<Lock, 'game' | 'mods'>,
  { version, release }: { version?: string; release: number },
): PlaceholderValues {
  const modVersion = (version ?? gradleProperties.mod_version ?? gradleProperties.version ?? DEFAULT_VERSION).trim();
  const fabricApiVersion = mods.find(({ id }) => id === 'fabric-api')?.version;
  return new Map(
    Object.entries({
      minecraft_version: game.minecraft,
      loader_version: game.loader,
      java_version: String(release),
      ...(fabricApiVersion && { fabric_api_version: fabricApiVersion, fabric_version: fabricApiVersion }),
      ...gradleProperties,
      version: modVersion,
      mod_version: modVersion,
    }),
  );
}

const getPropertyName = (expression: string): string => expression.trim().replace(/^(project|rootProject)\./, '');

/** Throws `InvalidSource` for the placeholders in metadata files that have no value. */
export function expandPlaceholders(
  resources: PackFile[],
  values: PlaceholderValues,
): { files: PackFile[]; warnings: string[] } {
  const errors = new Set<string>();
  const warnings = new Set<string>();

  const expandMetadata = (path: string, text: string): string =>
    text.replaceAll(METADATA_PLACEHOLDER, (placeholder, bracedName?: string, bareName?: string) => {
      const name = getPropertyName(bracedName ?? bareName ?? '');
      const value = values.get(name);
      if (value !== undefined) return encodeAsLatin1(JSON.stringify(value).slice(1, -1));
      errors.add(
        `${path} contains ${placeholder}, which has no value. Add the line \`${name}=VALUE\` to gradle.properties, or replace the placeholder. build-mod does not run build.gradle.`,
      );
      return placeholder;
    });

  const expandText = (path: string, text: string): string =>
    text.replaceAll(BRACED_PLACEHOLDER, (placeholder, name: string) => {
      if (name === 'version') return encodeAsLatin1(values.get(name)!);
      if (values.has(getPropertyName(name)))
        warnings.add(`${placeholder} in ${path} is not expanded. If build.gradle expands it, build with Gradle.`);
      return placeholder;
    });

  const files = resources.map(({ path, content }) => {
    if (!TEXT_RESOURCE.test(path)) return { path, content };
    const expand = METADATA_FILE.test(path) ? expandMetadata : expandText;
    return { path, content: Buffer.from(expand(path, content.toString('latin1')), 'latin1') };
  });
  if (errors.size > 0) throw createTerminalError('InvalidSource', [...errors].join('\n'));
  return { files, warnings: [...warnings] };
}

/** Files are decoded as Latin-1, which preserves every other byte in any encoding. Values are inserted as UTF-8. */
const encodeAsLatin1 = (text: string): string => Buffer.from(text).toString('latin1');
