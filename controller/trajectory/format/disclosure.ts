import type { Bundle } from './format.ts';
import { sortUniqueStrings } from './json.ts';
import type { Redactor } from './redact.ts';
import type { FinishOptions, ExportRequest } from './request.ts';

export const EXPORTER = 'labfleet';

export interface ExportLosses {
  redactor: Redactor;
  hasExternalParents: boolean;
  droppedRewardCount: number;
}

const listTrueKeys = (conditions: Record<string, boolean | undefined>): string[] =>
  Object.keys(conditions).filter((name) => conditions[name]);

/** Builds the bundle fields that declare omitted content. A redacted secret is listed but does not cause `partial`. */
export function buildDisclosure(
  request: ExportRequest,
  finishOptions: FinishOptions,
  { redactor, hasExternalParents, droppedRewardCount }: ExportLosses,
): Pick<Bundle, 'completeness' | 'transform' | 'disclosure'> {
  const reason = redactor.redactText(finishOptions.reason, 'completeness.reason');
  const omissions = sortUniqueStrings([
    ...(finishOptions.omissions ?? []).map((omission) =>
      redactor.redactText(omission, 'completeness.material_omissions'),
    ),
    ...listTrueKeys({
      'event payloads': request.omitPayloads,
      'user content': redactor.removed.userContent,
      'values that were nested too deeply': redactor.adjustments.has('depth_truncation'),
      'causes or evidence outside the selection': hasExternalParents,
      'rewards whose sources are outside the selection': droppedRewardCount > 0,
    }),
  ]);
  const finishedStatus = omissions.length > 0 ? 'partial' : 'complete';
  const operations = listTrueKeys({
    causal_projection: true,
    secret_redaction: redactor.removed.secrets,
    user_content_redaction: redactor.removed.userContent,
    event_payload_omission: request.omitPayloads,
  });
  return {
    completeness: { status: finishOptions.finished ? finishedStatus : 'open', reason, material_omissions: omissions },
    transform: {
      exporter: `${EXPORTER}@${request.exporterVersion}`,
      operations: [...operations, ...sortUniqueStrings(redactor.adjustments)],
    },
    disclosure: {
      private_reasoning: 'not_collected',
      user_content: request.includeUserContent ? 'included' : 'redacted',
      raw_event_payloads: request.omitPayloads ? 'omitted' : 'included_with_secret_redaction',
      redacted_fields: sortUniqueStrings(redactor.paths),
    },
  };
}
