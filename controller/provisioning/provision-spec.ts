import { basename } from 'node:path';
import type { LabSpec } from '../../crd/lab.ts';
import type { Source } from '../../crd/source.ts';
import { MAX_HEAP_OPTION } from '../reconcilers/lab/jvm-argument-rules.ts';

/** The flags of `provision`. An omitted flag leaves its field unchanged. */
export interface ProvisionRequest extends JvmRequest {
  acceptEula?: boolean;
  mc?: string;
  loader?: string;
  fabricApi?: boolean;
  carpet?: boolean;
  modJar?: string[];
  modUrl?: string[];
  testMod?: string[];
  requireMod?: string[];
  forgetMod?: string[];
  removeMod?: string[];
  void?: boolean;
  flat?: boolean;
  seed?: string;
  world?: string;
  force?: boolean;
  jdk?: string;
  serverPort?: number;
  rconPort?: number;
  vantagePort?: number;
  bridgePort?: number;
  serverDir?: string;
  auditDir?: string;
  ttl?: string;
}

export interface JvmRequest {
  memory?: string;
  java?: string;
  jvmArg?: string[];
}

/** An entry of `spec.mods`, with its jar's file name and mod ID if they are known. */
export interface KnownMod {
  source: Source;
  name?: string;
  id?: string;
}

const omitUndefined = <T extends object>(fields: T): Partial<T> =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<T>;

const emptyToUndefined = <T extends object>(value: T): T | undefined =>
  Object.keys(value).length > 0 ? value : undefined;

export const incrementToken = (token: string | number | undefined): number => (Number(token) || 0) + 1;

/** `memory` replaces a stored `-Xmx`, which no other flag can remove. */
export function applyJvmOptions(spec: LabSpec, { memory, jvmArg = [] }: JvmRequest): LabSpec {
  const retainedArgs = (spec.jvmArgs ?? []).filter((argument) => !(memory && MAX_HEAP_OPTION.test(argument)));
  const addedArgs = jvmArg.every((argument) => retainedArgs.includes(argument)) ? [] : jvmArg;
  const jvmArgs = [...retainedArgs, ...addedArgs];
  return { ...spec, ...omitUndefined({ memory, jvmArgs: spec.jvmArgs ? jvmArgs : emptyToUndefined(jvmArgs) }) };
}

/**
 * Merges `jars` and the mods of `request` into `existingMods`. A new jar replaces any with the same file name, mod ID
 * or URL, so old versions do not accumulate.
 */
export function mergeMods(existingMods: KnownMod[], jars: KnownMod[], request: ProvisionRequest): Source[] {
  const { fabricApi, carpet, modUrl = [], removeMod = [] } = request;
  const isSame = (a: KnownMod, b: KnownMod): boolean =>
    [
      [a.name, b.name],
      [a.id, b.id],
      [a.source.url, b.source.url],
    ].some(([first, second]) => first !== undefined && first === second);
  const projects = [...(fabricApi ? ['fabric-api'] : []), ...(carpet ? ['carpet'] : [])]
    .filter((id) => ![...existingMods, ...jars].some((mod) => mod.id === id || mod.source.modrinth === id))
    .map((modrinth) => ({ source: { modrinth } }));
  const downloads = modUrl.map((url) => {
    const previous = existingMods.find(({ source }) => source.url === url)?.source;
    return {
      source: previous ? { ...previous, refresh: incrementToken(previous.refresh) } : { url },
      name: URL.parse(url)?.pathname.split('/').at(-1),
    };
  });
  return [...projects, ...jars, ...downloads]
    .reduce<KnownMod[]>((mods, added) => {
      const matchIndex = mods.findIndex((mod) => isSame(mod, added));
      return matchIndex === -1
        ? [...mods, added]
        : mods.flatMap((mod, index) => (index === matchIndex ? [added] : isSame(mod, added) ? [] : [mod]));
    }, existingMods)
    .filter(({ name, id }) => !removeMod.some((removedName) => removedName === name || removedName === id))
    .map(({ source }) => source);
}

/** Returns the new `requiredMods`. If a required jar is replaced under another file name, the new name is required. */
export function mergeRequiredMods(
  required: string[],
  existingMods: KnownMod[],
  jars: KnownMod[],
  request: ProvisionRequest,
): string[] {
  const { testMod = [], requireMod = [], forgetMod = [] } = request;
  const getReplacementName = (name: string): string => {
    const id = existingMods.find((mod) => mod.name === name)?.id;
    return (id && jars.find((jar) => jar.id === id)?.name) ?? name;
  };
  const requiredNames = new Set([
    ...required.map(getReplacementName),
    ...testMod.map((path) => basename(path)),
    ...requireMod,
  ]);
  return [...requiredNames].filter((name) => !forgetMod.includes(name));
}

function buildWorldSpec({ void: isVoid, flat, seed, world }: ProvisionRequest): LabSpec['world'] {
  if (world) return { path: world };
  if (isVoid || flat) return omitUndefined({ preset: flat ? 'flat' : 'void', seed } as const);
  return seed === undefined ? undefined : { preset: 'normal', seed };
}

export function buildProvisionedSpec(
  previous: LabSpec | undefined,
  request: ProvisionRequest,
  lists: Required<Pick<LabSpec, 'mods' | 'requiredMods'>>,
): LabSpec {
  const { mc, loader, serverDir, auditDir, ttl, serverPort, rconPort, vantagePort, bridgePort } = request;
  const ports = {
    ...previous?.ports,
    ...omitUndefined({ server: serverPort, rcon: rconPort, vantage: vantagePort, bridge: bridgePort }),
  };
  const changes = omitUndefined({
    minecraft: mc,
    loader,
    serverDir,
    auditDir,
    ttl,
    world: buildWorldSpec(request),
    ports: emptyToUndefined(ports),
  });
  const refresh = request.force && previous ? incrementToken(previous.refresh) : previous?.refresh;
  const spec = {
    acceptEula: true,
    ...previous,
    ...changes,
    mods: emptyToUndefined(lists.mods),
    requiredMods: emptyToUndefined(lists.requiredMods),
    refresh,
    rollout: 'Manual',
  } as const;
  return applyJvmOptions(omitUndefined(spec) as LabSpec, request);
}
