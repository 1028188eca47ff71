import type { Message } from '../../../llm/completion.ts';

/** Equal to a judge's `MAX_RECORD_LENGTH`: roughly 40,000 tokens. */
const DEFAULT_MAX_CHARACTERS = 120_000;

export interface InitialPrompt {
  systemPrompt: string;
  userPrompt: string;
}

/** The messages of an agent's next request: the initial prompt, and the latest turns that fit in `maxCharacters`. */
export class ConversationHistory {
  readonly #initialPrompt: InitialPrompt;
  readonly #maxCharacters: number;
  readonly #turns: { messages: Message[]; characterCount: number }[] = [];
  #characterCount = 0;
  #droppedTurnCount = 0;

  constructor(initialPrompt: InitialPrompt, maxCharacters = DEFAULT_MAX_CHARACTERS) {
    this.#initialPrompt = initialPrompt;
    this.#maxCharacters = maxCharacters;
  }

  get messages(): Message[] {
    const { systemPrompt, userPrompt } = this.#initialPrompt;
    const omissionNotice =
      this.#droppedTurnCount > 0 ? `\nYour turns up to turn ${this.#droppedTurnCount} are left out for length.` : '';
    return [
      { role: 'system', content: systemPrompt },
      { role: 'user', content: userPrompt + omissionNotice },
      ...this.#turns.flatMap(({ messages }) => messages),
    ];
  }

  /**
   * `messages` is a reply with all its tool results. Turns are dropped atomically, because an endpoint rejects a
   * partial turn.
   */
  addTurn(messages: Message[]): void {
    const characterCount = JSON.stringify(messages).length;
    this.#turns.push({ messages, characterCount });
    this.#characterCount += characterCount;
    if (this.#characterCount <= this.#maxCharacters) return;
    // Trims to half of the limit, so that the next requests share a prefix that the endpoint can cache.
    while (this.#characterCount > this.#maxCharacters / 2 && this.#turns.length > 1) {
      this.#characterCount -= this.#turns.shift()!.characterCount;
      this.#droppedTurnCount++;
    }
  }
}
