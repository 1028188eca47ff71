import type { Model } from '../../crd/models.ts';

/**
 * Returns `model` with the first seed of `trial`, which uses `sampleCount` consecutive seeds. Trials or votes that shared
 * a seed would repeat one sample, and a pass rate or a majority would count it several times.
 */
export function applyTrialSeed(model: Model, trial: number, sampleCount = 1): Model {
  return model.seed === undefined ? model : { ...model, seed: model.seed + (trial - 1) * sampleCount };
}
