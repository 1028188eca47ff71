import { onTestFinished } from 'vitest';
import type { EvidenceEvent } from '../../controller/events/event.ts';
import type { EventType } from '../../controller/events/event-types.ts';
import manifest from '../../package.json' with { type: 'json' };
import { findStatusCondition, RUNTIME, type Sandbox, SERVER_HOST } from './sandbox.ts';
import { type Script, serveModel } from './scripted-model.ts';

export const API_KEY = 'sk-scripted-0123456789';

/** Serves `script` as a model until the test ends, and stores its API key as a secret of the runtime. */
export async function startScriptedModel(sandbox: Sandbox, script: Script, settings: object = {}) {
  const server = await serveModel(script, SERVER_HOST);
  onTestFinished(server.close);
  const secretRef = await sandbox.storeSecret('model', 'MODEL_KEY', API_KEY);
  return { ...server, model: { baseURL: server.baseURL, name: 'scripted', secretRef, ...settings } };
}

const CONTAINER_JUDGE = `
  const { readFileSync, writeFileSync } = require('node:fs');
  const dossier = JSON.parse(readFileSync(process.env.LABFLEET_DOSSIER, 'utf8'));
  const events = Object.keys(dossier.events).slice(-1);
  const reason = 'I read ' + dossier.plays.map((play) => play.scenario).join(', ');
  const criteria = dossier.criteria.map(({ name }) => ({ name, reason, events, answer: process.env.ANSWER }));
  writeFileSync(process.env.LABFLEET_ANSWER, JSON.stringify({ criteria }));
  process.exit(Number(process.env.EXIT));`;

/** Builds a judge that gives `answer` for every criterion, and lists the scenarios of its input as the reason. */
export const buildContainerJudge = (name: string, answer: string, exitCode = 0) => ({
  name,
  container: {
    image: `labfleet/harness:${manifest.version}`,
    command: [RUNTIME === 'process' ? process.execPath : 'node', '-e', CONTAINER_JUDGE],
    env: [
      { name: 'ANSWER', value: answer },
      { name: 'EXIT', value: String(exitCode) },
    ],
  },
});

/** Reads the events of the playtest `name`. `options` can select an attempt; the default is the latest. */
export async function readAttemptEvidence(sandbox: Sandbox, name: string, ...options: string[]) {
  const allEvents: EvidenceEvent[] = await sandbox.readEvents('--playtest', name, ...options);
  const filterByType = <T extends EventType>(type: T) =>
    allEvents.filter((event) => event.type === type) as EvidenceEvent<T>[];
  return { allEvents, filterByType, plays: filterByType('play.finished').map(({ data }) => data) };
}

/** Applies `manifests`, and returns the exit code and the final status of the last resource. */
export async function runPlaytest(sandbox: Sandbox, ...manifests: object[]) {
  const { code, settled } = await sandbox.tryApply(...manifests);
  const { reason, message } = findStatusCondition(settled.at(-1), 'Ready') ?? {};
  return { code, reason, message, ...settled.at(-1).status };
}

/** Blocks a wrapped script's replies until `resume` is called, so that a test can act at a known point of a play. */
export function createBreakpoint() {
  const reached = Promise.withResolvers<void>();
  const resumed = Promise.withResolvers<void>();
  const wrapScript =
    (script: Script): Script =>
    async (...request) => {
      reached.resolve();
      await resumed.promise;
      return script(...request);
    };
  return { wrapScript, reached: reached.promise, resume: resumed.resolve };
}
