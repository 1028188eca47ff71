// An agent sends its whole conversation on each turn. Recording only what a request adds to the previous one keeps the
// evidence linear in the number of turns.

import { type EvidenceEvent, formatEventId, parseEventId } from '../events/event.ts';
import type { EventData } from '../events/event-types.ts';
import { createTerminalError } from '../util/failure.ts';

type RequestData = EventData['model.request'];
type RequestBody = RequestData['body'];

const getItems = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

const serializeItems = (value: unknown): string[] => getItems(value).map((item) => JSON.stringify(item));

function countCommonPrefix(items: string[], previousItems: string[]): number {
  const index = items.findIndex((item, itemIndex) => item !== previousItems[itemIndex]);
  return index === -1 ? items.length : index;
}

/** Encodes the requests of one stream, each relative to the previous one. */
export class RequestEncoder {
  /** The items are serialized, so that key order counts and a later mutation has no effect. */
  #previous: { seq: number; messages: string[]; tools: string[] } | undefined;

  /** `record` must store the encoded request and return the id of its event, which this method returns. */
  recordRequest(body: RequestBody, record: (encoded: Pick<RequestData, 'body' | 'base'>) => string): string {
    const previous = this.#previous;
    const messages = serializeItems(body.messages);
    const tools = serializeItems(body.tools);
    const messageCount = countCommonPrefix(messages, previous?.messages ?? []);
    const toolCount = countCommonPrefix(tools, previous?.tools ?? []);
    const remainder = {
      ...body,
      ...(messageCount > 0 && { messages: getItems(body.messages).slice(messageCount) }),
      ...(toolCount > 0 && { tools: getItems(body.tools).slice(toolCount) }),
    };
    const base = previous && messageCount + toolCount > 0 ? { seq: previous.seq, messageCount, toolCount } : undefined;
    const id = record({ body: remainder, base });
    this.#previous = { seq: parseEventId(id).seq, messages, tools };
    return id;
  }
}

/**
 * Yields `events` with the complete `body` in each `model.request`, and without `base`. Apply it before any filter that
 * can remove a request. The `hash` of an event remains that of its stored form.
 */
export async function* expandModelRequests(
  events: AsyncIterable<EvidenceEvent> | Iterable<EvidenceEvent>,
): AsyncGenerator<EvidenceEvent> {
  const bodiesById = new Map<string, RequestBody>();
  for await (const event of events) {
    if (event.type !== 'model.request') {
      yield event;
      continue;
    }
    const { base, ...data } = event.data;
    if (base) {
      const baseId = formatEventId(event.stream, base.seq);
      const baseBody = bodiesById.get(baseId);
      if (!baseBody)
        throw createTerminalError(
          'EvidenceIncomplete',
          `Model request ${event.id} extends ${baseId}, which is not among the preceding events. Read the stream from its start.`,
        );
      const prependItems = (field: string, count: number): RequestBody | false =>
        count > 0 && { [field]: [...getItems(baseBody[field]).slice(0, count), ...getItems(data.body[field])] };
      data.body = {
        ...data.body,
        ...prependItems('messages', base.messageCount),
        ...prependItems('tools', base.toolCount),
      };
    }
    bodiesById.set(event.id, data.body);
    yield { ...event, data };
  }
}
