import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type EvidenceEvent, parseStoredEvent } from '../../controller/events/event.ts';
import { filterEvents } from '../../controller/events/journal.ts';
import { Spool } from '../../controller/events/spool.ts';
import type { EventType, Usage } from '../../controller/events/event-types.ts';
import { ModelClient, type ModelClientOptions } from '../../controller/llm/client.ts';
import { BudgetTracker } from '../../controller/llm/usage.ts';
import type { Model } from '../../crd/models.ts';
import { type Script, serveModel } from './scripted-model.ts';

export interface ModelFixtureOptions extends Partial<
  Pick<ModelClientOptions, 'apiKey' | 'proxyUrl' | 'signal' | 'flush'>
> {
  model?: Partial<Model>;
  allowance?: Partial<Usage>;
  softShare?: number;
}

/** Creates a real `ModelClient`, spool and budget tracker on an endpoint that runs `script`, until the test ends. */
export async function createModelFixture(
  script: Script,
  { allowance, softShare = 1, ...options }: ModelFixtureOptions = {},
) {
  const server = await serveModel(script);
  const directory = mkdtempSync(join(tmpdir(), 'labfleet-model-'));
  onTestFinished(async () => {
    await server.close();
    rmSync(directory, { recursive: true });
  });
  const spool = new Spool(directory, 'job');
  const budgetTracker = new BudgetTracker(
    { tokens: 5_000_000, money: Number.MAX_SAFE_INTEGER, ...allowance },
    softShare,
  );
  const model = { baseURL: server.baseURL, name: 'scripted', ...options.model };
  const signal = new AbortController().signal;
  const client = new ModelClient({ spool, budgetTracker, signal, flush: async () => {}, ...options, model });

  const readSpoolText = (): string =>
    readdirSync(directory)
      .filter((file) => file.startsWith('events-'))
      .map((file) => readFileSync(join(directory, file), 'utf8'))
      .join('');
  const readEvents = (): EvidenceEvent[] =>
    readSpoolText()
      .split('\n')
      .filter(Boolean)
      .map((line) => parseStoredEvent(spool.stream, { hash: line.slice(0, 64), body: line.slice(65) }));
  const readEventsOfType = <T extends EventType>(type: T) => filterEvents(readEvents(), type);
  return {
    server,
    model,
    client,
    spool,
    budgetTracker,
    spooled: readSpoolText,
    events: readEvents,
    recorded: readEventsOfType,
  };
}
