/** Returns the id that a file under `data/` defines: `ns:name` for a function, and `#ns:name` for a function tag. */
export function getDefinedId(path: string): string | undefined {
  const [, namespace, functionName, tagName] =
    /(?:^|\/)data\/([^/]+)\/(?:function\/(.+)\.mcfunction|tags\/function\/(.+)\.json)$/.exec(path) ?? [];
  if (!namespace) return undefined;
  return functionName ? `${namespace}:${functionName}` : `#${namespace}:${tagName}`;
}

export const getNamespace = (id: string): string => id.replace(/^#/, '').split(':', 1)[0]!;

/** Returns `undefined` for text that is not a literal id, such as one with a macro variable. */
export function qualifyId(text = ''): string | undefined {
  const [, tagPrefix, namespace, path] = /^(#?)(?:([a-z0-9_.-]*):)?([a-z0-9_./-]+)$/.exec(text) ?? [];
  return path && `${tagPrefix}${namespace || 'minecraft'}:${path}`;
}
