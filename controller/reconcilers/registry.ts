import type { Key, Kind } from '../../crd/resource.ts';
import { reconcileFleet } from './fleet/reconciler.ts';
import { reconcileClaim } from './claim/reconciler.ts';
import { reconcileLab } from './lab/reconciler.ts';
import type { ReconcilerContext, ReconcileResult } from './context.ts';
import { reconcilePlaytest } from './playtest/reconciler.ts';

/** The reconciler for each kind. Both the controller's work queues and `LocalReconciler` call these functions. */
export const RECONCILERS: Record<Kind, (context: ReconcilerContext, key: Key) => Promise<ReconcileResult>> = {
  Lab: reconcileLab,
  LabFleet: reconcileFleet,
  LabClaim: reconcileClaim,
  Playtest: reconcilePlaytest,
};
