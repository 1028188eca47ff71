import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { mapWithConcurrency } from '../../util/concurrency.ts';
import { type BlobRef, digestFile } from '../../util/digest.ts';
import { ignoreEnoent } from '../../util/failure.ts';

export interface Jar extends BlobRef {
  name: string;
}

export interface DeployedJar extends Jar {
  recorded: boolean;
  required: boolean;
  drift: boolean;
}

export interface JarProblem {
  reason: 'ModDrift' | 'UnrecordedMod' | 'RequiredModMissing' | 'ModMissing';
  message: string;
}

export interface Deployment {
  mods: DeployedJar[];
  problems: JarProblem[];
}

export async function readJars(directory: string): Promise<Jar[]> {
  const names = ((await readdir(directory).catch(ignoreEnoent)) ?? [])
    .filter((name) => /^[^.].*\.jar$/.test(name))
    .toSorted();
  return mapWithConcurrency(names, 4, async (name) => ({ name, ...(await digestFile(join(directory, name))) }));
}

/** Compares `actualJars` with `recordedJars` by name and hash, and reports missing, modified and unrecorded jars. */
export function compareJars(
  actualJars: Jar[],
  recordedJars: (Jar & { required: boolean })[],
  missingRequiredMods: string[] = [],
): Deployment {
  const problems = missingRequiredMods.map((name): JarProblem => ({
    reason: 'RequiredModMissing',
    message: `The required mod ${name} is missing.`,
  }));
  for (const { name, required } of recordedJars.filter((mod) => !actualJars.some((jar) => jar.name === mod.name))) {
    const message = `The ${required ? 'required ' : ''}mod ${name} is missing from mods/.`;
    problems.push({ reason: required ? 'RequiredModMissing' : 'ModMissing', message });
  }
  const mods = actualJars.map((jar) => {
    const record = recordedJars.find(({ name }) => name === jar.name);
    const drift = record !== undefined && record.sha256 !== jar.sha256;
    if (drift)
      problems.push({
        reason: 'ModDrift',
        message: `${jar.name} is recorded as ${record.sha256}, but hashes to ${jar.sha256}.`,
      });
    if (!record)
      problems.push({ reason: 'UnrecordedMod', message: `${jar.name} is in mods/, but was never provisioned.` });
    return { ...jar, recorded: record !== undefined, required: record?.required ?? false, drift };
  });
  return { mods, problems };
}
