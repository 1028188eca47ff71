import { performSteps } from '../../../environment/step-sequences.ts';
import type { Driver } from '../driver.ts';

export const driver: Driver = {
  async play(session, { assignment: { plan } }) {
    await performSteps(session, plan.scenario.steps ?? []);
  },
};
