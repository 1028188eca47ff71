import { Step } from '../../crd/steps.ts';
import { formatZodIssues } from '../util/json.ts';

/** Checks a step from a script or a model against the schema of a manifest's steps. Returns the error, if any. */
export function validateStep(step: unknown): string | undefined {
  const { error } = Step.safeParse(step);
  return error && formatZodIssues(error);
}
