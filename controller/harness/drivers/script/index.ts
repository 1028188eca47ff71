import { join } from 'node:path';
import { validateStep } from '../../../environment/validate-step.ts';
import type { PlayPlan } from '../../../protocol/play-plan.ts';
import { buildDriverTask, type Driver } from '../driver.ts';
import { playScript } from './driver.ts';
import type { LogRecorder } from './log.ts';

export const driver: Driver = {
  validateStep,
  play(session, jobContext) {
    const script = jobContext.assignment.plan.script as NonNullable<PlayPlan['script']>;
    const recordLog: LogRecorder = (data) => jobContext.spool.record({ type: 'script.log', actor: 'harness', data });
    // The build writes this file beside the bundled harness.
    const childProgram = join(import.meta.dirname, 'script.mjs');
    return playScript(session, buildDriverTask(jobContext), { ...script, recordLog }, childProgram);
  },
};
