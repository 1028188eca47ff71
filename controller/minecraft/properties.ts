import { escapeKey, escapeValue } from 'properties-file/escape';

/**
 * Serializes `values` as server.properties. The text is ASCII, so every encoding that the game tries decodes it alike.
 */
export const renderProperties = (values: Record<string, string>): string =>
  Object.entries(values)
    .map(([key, value]) => `${escapeKey(key, true)}=${escapeValue(value, true)}\n`)
    .join('');
