import type { StackFrame } from '../../minecraft/console-records.ts';
import { findByClassName, findByModId, type Owner } from './owners.ts';

/** Mixin merges a mod's methods into a game class as `handler$zza000$MOD$name`, `md1a2b3c$MOD$name` or `MOD$name`. */
const MIXIN_METHOD = /^(?:[a-zA-Z]+\$[a-z]{3}[\da-f]{3}\$|md[\da-f]{6}\$)?(?!(?:lambda|access|labfleet)\$)([\w-]+)\$/;
/** MixinExtras generates these to call the original code from a mod's wrapper. */
const ORIGINAL_CALL = /mixinextras\$(bridge|wrapped)\$/;
const JDK_CLASS = /^(javax?|jdk|sun)\./;
/** The game, Brigadier and Fabric API's events call into mods. The frames below such a call did not choose the callee. */
const DISPATCHER_CLASS = /^(net\.minecraft|com\.mojang\.brigadier|net\.fabricmc\.(fabric|loader))\./;

function findFrameOwners(owners: Owner[], { className, method }: StackFrame): Owner[] {
  const modId = MIXIN_METHOD.exec(method)?.[1];
  const byMethod = modId ? findByModId(owners, modId) : [];
  return byMethod.length > 0 ? byMethod : findByClassName(owners, className);
}

/**
 * Returns the first mod from the top of the stack, followed by the mods that called it directly. Frameworks, packages
 * that several mods contain, and wrappers that only called the original method are skipped.
 */
function findCallChain(owners: Owner[], frames: StackFrame[]): Owner[] {
  const chain: Owner[] = [];
  let isInOriginalCall = false;
  for (const frame of frames) {
    const [owner, ...others] = findFrameOwners(owners, frame);
    const isWrapper = isInOriginalCall && owner !== undefined;
    if (ORIGINAL_CALL.test(frame.method)) isInOriginalCall = true;
    else if (isWrapper || DISPATCHER_CLASS.test(frame.className)) isInOriginalCall = false;

    if (owner && others.length === 0 && !owner.isFramework && !isWrapper) chain.push(owner);
    else if (chain.length > 0 && DISPATCHER_CLASS.test(frame.className)) break;
  }
  return chain;
}

/**
 * Returns the mods that are responsible for a stack trace. A mod that calls a library which throws is responsible too,
 * but a mod that the throwing mod depends on is not: it only invoked a callback.
 */
export function findTraceOwners(owners: Owner[], traces: StackFrame[][]): Owner[] {
  const [thrower, ...callers] = new Set(traces.toReversed().flatMap((frames) => findCallChain(owners, frames)));
  return thrower ? [thrower, ...callers.filter(({ id }) => !thrower.dependencyIds.includes(id))] : [];
}

/** Returns the mods that contain the root cause's first frame outside the JDK: a framework or a shared library. */
export function findThrowSiteOwners(owners: Owner[], traces: StackFrame[][]): Owner[] {
  const frame = traces
    .toReversed()
    .flat()
    .find(({ className }) => !JDK_CLASS.test(className));
  return frame ? findFrameOwners(owners, frame) : [];
}
