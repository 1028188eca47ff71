// A playtest selects the version of a named lab's snapshot by annotation, so that the Lock changes and the spec does not.

import type { LabSpec } from '../../../crd/lab.ts';
import { ANNOTATIONS, type Lab } from '../../../crd/resource.ts';
import { hashJson } from '../../util/digest.ts';

/** The prefix makes a pin expire when the user changes `world` or `refresh`, even if `world` is changed back. */
const formatPinPrefix = ({ spec, status }: Lab): string =>
  `${hashJson([spec.world, spec.refresh, status?.replacedWorld?.run]).slice(0, 16)}:`;

export const formatSnapshotPin = (lab: Lab, sha256: string): string => formatPinPrefix(lab) + sha256;

/** Returns the lab's spec, with `world.sha256` set to the pinned version if there is one. */
export function applySnapshotPin(lab: Lab): LabSpec {
  const { metadata, spec } = lab;
  const pin = metadata.annotations?.[ANNOTATIONS.snapshotPin];
  if (!pin || !spec.world?.snapshot) return spec;
  const prefix = formatPinPrefix(lab);
  return pin.startsWith(prefix) ? { ...spec, world: { ...spec.world, sha256: pin.slice(prefix.length) } } : spec;
}
