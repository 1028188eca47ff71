import type { Agent } from '../../../../crd/models.ts';
import { validateStep } from '../../../environment/validate-step.ts';
import { createModelClient } from '../../model.ts';
import { buildDriverTask, type Driver } from '../driver.ts';
import { playAgent } from './driver.ts';

export const driver: Driver = {
  validateStep,
  play(session, jobContext) {
    const { scenario, turns } = jobContext.assignment.plan;
    const dependencies = { ...createModelClient(jobContext), spool: jobContext.spool, maxTurns: turns };
    return playAgent(session, buildDriverTask(jobContext), scenario.agent as Agent, dependencies);
  },
};
