import type { GateResult } from '../../events/event-types.ts';

export type GateFinding = Omit<GateResult, 'gate'>;

const createFindingBuilder =
  (status: GateResult['status']) =>
  (observed: string, ...evidence: string[]): GateFinding => ({ status, observed, evidence });

export const createPassFinding = createFindingBuilder('pass');
export const createFailFinding = createFindingBuilder('fail');
export const createIndeterminateFinding = createFindingBuilder('indeterminate');
