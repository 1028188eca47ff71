export type { LabSpec, Ports } from '../../crd/lab.ts';
export type { Playtest } from '../../crd/resource.ts';
export { Failure } from '../util/failure.ts';
export { assertPassed, type PlaytestResult } from '../queries/playtest-result.ts';
export { LabContainer } from './lab-container.ts';
export type { LabPlaytestSpec, StartedLabContainer, StopOptions } from './started-lab.ts';
