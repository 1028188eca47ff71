import type { ConfigMap } from '../../crd/resource.ts';

/** Returns the bytes under `key`, from `binaryData` or `data`, or `undefined` if the map or the key does not exist. */
export function readConfigMapValue(map: ConfigMap | undefined, key: string): Buffer | undefined {
  const binary = map?.binaryData?.[key];
  const text = map?.data?.[key];
  if (binary !== undefined) return Buffer.from(binary, 'base64');
  return text === undefined ? undefined : Buffer.from(text);
}
