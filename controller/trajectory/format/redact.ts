import { REDACTED, redactSecrets } from '../../events/event.ts';
import { type Adjustment, isJsonObject, type Json, toPortableJson } from './json.ts';

/** Matches the suffix of a key, so `rcon.password` and `X-Api-Key` match and `input_tokens` does not. */
const SECRET_KEY_PATTERN =
  /(authorization|(api|private|secret|access)[\W_]?key|token|password|passwd|passphrase|cookie|secret|credentials?)$/i;

const NO_PATHS: ReadonlySet<string> = new Set();

/** Returns `secret` as plain text, JSON-escaped, URL-encoded and base64-encoded. */
const listSecretEncodings = (secret: string): string[] => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  encodeURIComponent(secret),
  Buffer.from(secret).toString('base64').replace(/=+$/, ''),
];

/** Redacts secrets and user content from exported data, and records the affected paths. */
export class Redactor {
  /** The redacted paths, such as `payload.env[0].api_key`. */
  readonly paths = new Set<string>();
  readonly adjustments = new Set<Adjustment>();
  readonly removed = { secrets: false, userContent: false };
  readonly #encodedSecrets: string[];

  constructor(secrets: readonly string[] = []) {
    const encodedSecrets = secrets.filter(Boolean).flatMap((secret) => listSecretEncodings(secret.toWellFormed()));
    // Sort longest first, so that a secret that contains another secret is redacted completely.
    this.#encodedSecrets = [...new Set(encodedSecrets)].sort((a, b) => b.length - a.length);
  }

  redactText(value: string, path: string): string {
    const redacted = redactSecrets(value.toWellFormed(), this.#encodedSecrets);
    if (redacted !== value.toWellFormed()) this.#recordRedaction('secrets', path);
    return redacted;
  }

  /** Returns a redacted, portable copy of `value`. `userContent` contains full paths, each starting with `path`. */
  redactData(value: unknown, path: string, userContent = NO_PATHS): Json {
    return this.#redactValue(toPortableJson(value, this.adjustments), path, userContent);
  }

  #redactValue(value: Json, path: string, userContent: ReadonlySet<string>): Json {
    if (userContent.size > 0 && userContent.has(path)) return this.#recordRedaction('userContent', path);
    if (typeof value === 'string') return this.redactText(value, path);
    if (Array.isArray(value))
      return value.map((item, index) => this.#redactValue(item, `${path}[${index}]`, userContent));
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => {
        const key = this.redactText(name, path);
        const childPath = `${path}.${key}`;
        return [
          key,
          SECRET_KEY_PATTERN.test(name)
            ? this.#recordRedaction('secrets', childPath)
            : this.#redactValue(item, childPath, userContent),
        ];
      }),
    );
  }

  #recordRedaction(category: keyof Redactor['removed'], path: string): string {
    this.removed[category] = true;
    this.paths.add(path);
    return REDACTED;
  }
}
