import type { ProblemKind } from '../../minecraft/console-problems.ts';
import type { ConsoleRecord } from '../../minecraft/console-records.ts';
import { findByClassName, findByModId, findByNamespace, type Owner } from './owners.ts';
import { findThrowSiteOwners, findTraceOwners } from './trace-attribution.ts';

/** One name in a record, as the owners that it could refer to. A namespace or a package can have several. */
type Candidates = Owner[];

export interface Attribution {
  /** `ambiguous` means that both a subject and another mod or pack match. */
  result: 'subject' | 'other' | 'ambiguous' | 'unattributed';
  owners: Owner[];
}

const MOD_REFERENCE = /\b(?:(?:from|for) mod |provided by )'?([a-z][\w-]+)/g;
const MESSAGE_PREFIX = /^(?:\[([^\]]+)\]|\(([^)]+)\)|([\w -]+): )/;
const CLASS_NAME = /(?<![\w.$/])(?:[a-z_]\w*[./])+[A-Z][\w$]*/g;
const NAMESPACE = /(?<![\w.-])([a-z\d_.-]+):[a-z\d_][a-z\d_./-]*/g;
/** These name a registry, not the element that failed to load. */
const REGISTRY_KEY = /ResourceKey\[minecraft:root \/ [^\]]+\]|minecraft:(loot_table|predicate|item_modifier)\b/g;
/** The game's id for a pack in the world's `datapacks` directory, with its ordering prefix, or for a mod's pack. */
const PACK_REFERENCE =
  /\bfile\/(?:\d{3}-[\da-f]{8}-)?(.+?)(?:\.labfleet)?(?:\.zip|(?=[),]| metadata|$))|(?:\(from |in data pack )([\w-]+)(?:\)|$)/gm;

const listCaptures = (text: string, pattern: RegExp): string[] =>
  Array.from(text.matchAll(pattern), ([match, first, second]) => first ?? second ?? match);

/** Returns the first rule's result that identifies an owner. */
function selectFirstMatch(...rules: (() => Candidates[])[]): Candidates[] {
  for (const rule of rules) {
    const matches = rule().filter((candidates) => candidates.length > 0);
    if (matches.length > 0) return matches;
  }
  return [];
}

/** The trace of a data error only shows who triggered the reload, so the pack or the element's namespace decides. */
function findDataOwners(owners: Owner[], { message, details }: ConsoleRecord): Candidates[] {
  const text = [message, ...details].join('\n').replaceAll(REGISTRY_KEY, '');
  const namespaces = listCaptures(text, NAMESPACE);
  const packs = owners.filter(({ kind }) => kind === 'data pack');
  const elementNamespaces = message.startsWith("Couldn't load advancements")
    ? namespaces
    : [
        ...listCaptures(text, /^>> Errors in element ([\w.-]+):/gm),
        ...(message.startsWith('Registry') ? [] : namespaces.slice(0, 1)),
      ];
  // Most packs add to the tags of `minecraft`, so the missing reference identifies the pack better than the tag does.
  const isSharedTag = message.startsWith("Couldn't load tag minecraft:");
  return selectFirstMatch(
    () => listCaptures(text, PACK_REFERENCE).map((name) => owners.filter(({ id }) => id === name)),
    () =>
      (isSharedTag ? namespaces : [])
        .filter((name) => name !== 'minecraft')
        .map((name) => findByNamespace(owners, name)),
    () => elementNamespaces.map((name) => findByNamespace(owners, name)),
    () => [packs],
  );
}

function findErrorOwners(owners: Owner[], { message, details, traces, logger = '' }: ConsoleRecord): Candidates[] {
  const text = [message, ...details].join('\n');
  const tokens = new Set(text.split(/[\s:[\]'"]/));
  const prefix = MESSAGE_PREFIX.exec(message)?.slice(1).find(Boolean) ?? '';
  const findByModReference = (source: string): Candidates[] =>
    listCaptures(source, MOD_REFERENCE).map((id) => findByModId(owners, id));
  return selectFirstMatch(
    // The trace of a mixin error shows the code that loaded the target class, which is not at fault.
    () => (/mixin/i.test(text) ? findByModReference(text).slice(0, 1) : []),
    () => [owners.filter(({ mixinConfigs }) => mixinConfigs.some((config) => tokens.has(config)))],
    () => findTraceOwners(owners, traces).map((owner) => [owner]),
    () => [findByModId(owners, prefix), findByModId(owners, logger), findByClassName(owners, logger)],
    () => findByModReference(text),
    () => listCaptures(text, CLASS_NAME).map((name) => findByClassName(owners, name.replaceAll('/', '.'))),
    () =>
      listCaptures(text, NAMESPACE)
        .filter((name) => name !== 'minecraft')
        .map((name) => findByNamespace(owners, name)),
    () => [findThrowSiteOwners(owners, traces)],
  );
}

function findCandidates(owners: Owner[], record: ConsoleRecord, kind: ProblemKind): Candidates[] {
  if (kind === 'datapack') return findDataOwners(owners, record);
  if (kind !== 'commandLimit') return findErrorOwners(owners, record);
  // The record names no function, so every subject that can contain one is responsible.
  return owners
    .filter((owner) => owner.kind === 'data pack' || (owner.namespaces.length > 0 && !owner.isFramework))
    .map((owner) => [owner]);
}

/** Decides which mods or packs a problem record belongs to. */
export function attributeRecord(owners: Owner[], record: ConsoleRecord, kind: ProblemKind): Attribution {
  const matches = findCandidates(owners, record, kind);
  const subjects = matches.filter((candidates) => candidates.every(({ isSubject }) => isSubject)).flat();
  if (subjects.length > 0) return { result: 'subject', owners: [...new Set(subjects)] };
  const named = [...new Set(matches.flat())];
  if (named.length === 0) return { result: 'unattributed', owners: [] };
  return { result: named.some(({ isSubject }) => isSubject) ? 'ambiguous' : 'other', owners: named };
}
