import type { Model } from '../../crd/models.ts';
import { ModelClient } from '../llm/client.ts';
import { BudgetTracker, ZERO_USAGE } from '../llm/usage.ts';
import type { JudgeJobPlan, PlayPlan } from '../protocol/play-plan.ts';
import type { JobContext } from './job-context.ts';

export function createModelClient({
  assignment: { plan, apiKey, proxyUrl },
  ...jobContext
}: JobContext<PlayPlan | JudgeJobPlan>): {
  client: ModelClient;
  budgetTracker: BudgetTracker;
} {
  const budgetTracker = new BudgetTracker(plan.allowance ?? ZERO_USAGE, plan.kind === 'play' ? plan.softStop : 1);
  return {
    budgetTracker,
    client: new ModelClient({ ...jobContext, model: plan.model as Model, apiKey, proxyUrl, budgetTracker }),
  };
}
