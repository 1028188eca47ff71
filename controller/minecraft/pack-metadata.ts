import * as z from 'zod';
import { getErrorMessage, createTerminalError } from '../util/failure.ts';
import { parseLoaderJson } from './mods/loader-json.ts';
import { isContained } from './paths.ts';

export const METADATA_FILE = 'pack.mcmeta';

export interface PackFormat {
  major: number;
  minor: number;
}

/** The data pack format of Minecraft 26.2. */
export const DEFAULT_FORMAT: PackFormat = { major: 107, minor: 1 };

export const DEFAULT_METADATA = JSON.stringify({
  pack: { description: 'A labfleet data pack', min_format: DEFAULT_FORMAT.major, max_format: DEFAULT_FORMAT.major },
});

export interface Overlay {
  directory: string;
  /** Absent for an overlay of Fabric API, whose condition is evaluated in the game. */
  range?: { min: PackFormat; max: PackFormat };
}

export interface PackMetadata {
  /** In ascending priority. */
  overlays: Overlay[];
  /** A pack that hides files of other packs or enables feature flags has an effect without any file in `data/`. */
  hasFilterOrFeatures: boolean;
}

/** The game truncates a fractional number, so 101.1 is the major version 101. */
const FormatNumber = z.number().transform(Math.trunc);
const FormatList = z.union([FormatNumber.transform((major) => [major]), z.array(FormatNumber)]);
const LegacyRange = z.union([
  FormatList,
  z
    .object({ min_inclusive: FormatNumber, max_inclusive: FormatNumber })
    .transform((range) => [range.min_inclusive, range.max_inclusive]),
]);

const OverlayEntry = z.object({
  directory: z.string().refine((name) => isContained(name) && !name.includes('/')),
  min_format: FormatList.optional().catch(undefined),
  max_format: FormatList.optional().catch(undefined),
  formats: LegacyRange.optional().catch(undefined),
});

/** Invalid entries are dropped. The readiness check verifies that the game has loaded the pack. */
const OverlaySection = z
  .object({ entries: z.array(OverlayEntry.optional().catch(undefined)) })
  .transform(({ entries }) => entries.filter((entry) => entry !== undefined))
  .catch([]);

const Metadata = z.object({
  pack: z.object({}),
  overlays: OverlaySection,
  'fabric:overlays': OverlaySection,
  filter: z.unknown().optional(),
  features: z.unknown().optional(),
});

/** Throws `InvalidDatapack` for a `pack.mcmeta` that makes the game skip the pack. */
export function parsePackMetadata(content: Buffer): PackMetadata {
  const { data } = Metadata.safeParse(parseMetadataJson(content));
  if (!data) {
    const message = `${METADATA_FILE} has no "pack" object, so the game would skip the pack. Write ${DEFAULT_METADATA}`;
    throw createTerminalError('InvalidDatapack', message);
  }
  return {
    overlays: [
      ...data.overlays.map((entry) => ({ directory: entry.directory, range: getFormatRange(entry) })),
      ...data['fabric:overlays'].map(({ directory }) => ({ directory })),
    ],
    hasFilterOrFeatures: data.filter !== undefined || data.features !== undefined,
  };
}

function parseMetadataJson(content: Buffer): unknown {
  try {
    // Like the loader, the game skips a byte order mark and ignores text after the closing brace.
    return parseLoaderJson(content.toString());
  } catch (error) {
    throw createTerminalError(
      'InvalidDatapack',
      `${METADATA_FILE} is not valid JSON, so the game would skip the pack. Save it as UTF-8, without comments or trailing commas.${content.includes(0) ? '' : ` ${getErrorMessage(error)}`}`,
    );
  }
}

function getFormatRange({ min_format, max_format, formats = [] }: z.infer<typeof OverlayEntry>): Overlay['range'] {
  const [minMajor = Infinity, minMinor = 0] = min_format ?? formats.slice(0, 1);
  const [maxMajor = -Infinity, maxMinor = Infinity] = max_format ?? formats.slice(-1);
  return { min: { major: minMajor, minor: minMinor }, max: { major: maxMajor, minor: maxMinor } };
}

const isAtMost = (a: PackFormat, b: PackFormat): boolean =>
  a.major < b.major || (a.major === b.major && a.minor <= b.minor);

export const isOverlayApplicable = ({ range }: Overlay, format: PackFormat): boolean =>
  !range || (isAtMost(range.min, format) && isAtMost(format, range.max));

const GameVersion = z.object({
  pack_version: z.union([
    z
      .object({ data_major: z.number(), data_minor: z.number() })
      .transform((version) => ({ major: version.data_major, minor: version.data_minor })),
    z.object({ data: z.number() }).transform(({ data }) => ({ major: data, minor: 0 })),
    z.number().transform((major) => ({ major, minor: 0 })),
  ]),
});

/** Reads the data pack format from the `version.json` of a server jar. */
export const parseGameFormat = (versionJson: Buffer | undefined): PackFormat =>
  GameVersion.safeParse(versionJson && JSON.parse(versionJson.toString())).data?.pack_version ?? DEFAULT_FORMAT;
