import { expect, it } from 'vitest';
import { deriveEpisode, episodeBytes } from './episode.ts';
import {
  buildTrajectoryEvent,
  exportTestBundle,
  readGoldenFile,
  readGoldenJson,
  findPublishedSchemaErrors,
} from '../../../test/fixtures/trajectories.ts';
import type { ExportRequest } from './request.ts';
import { readBundle, verifyDocument } from './verify.ts';

const TRAINING: Partial<ExportRequest> = { profiles: ['AT-Training'], rights: { training: true } };
const events = [
  buildTrajectoryEvent('act', {
    kind: 'decision',
    stateBefore: { id: 'view', revision: 1 },
    payload: { password: 'p' },
  }),
  buildTrajectoryEvent('seen', { causes: [{ id: 'act' }] }),
];

const serializeDerivedEpisode = (bundle: Buffer) => Buffer.concat([...episodeBytes(deriveEpisode(readBundle(bundle)))]);

it('derives the same episode as the reference implementation', () => {
  const bytes = serializeDerivedEpisode(readGoldenFile('sealed/03-training.json'));
  expect(JSON.parse(bytes.toString())).toEqual(readGoldenJson('episodes/03-training.json'));
});

it('writes a valid episode that includes only the action in the loss', () => {
  const bytes = serializeDerivedEpisode(exportTestBundle(events, TRAINING));
  expect(verifyDocument(bytes)).toMatchObject({ verdict: 'valid', kind: 'episode' });
  expect(findPublishedSchemaErrors('episode', bytes)).toEqual([]);
  expect(JSON.parse(bytes.toString()).transitions).toMatchObject([
    {
      state_view: { role: 'model_input', loss: 'excluded', value: 'view' },
      action_target: { role: 'supervised_target', loss: 'included', availability: 'included_with_redaction' },
      environment_outputs: [{ loss: 'excluded', availability: 'metadata_only' }],
    },
  ]);
});

it.each<[RegExp, Buffer]>([
  [/AT-Training/, readGoldenFile('variants/warn-training-right-no-profile.json')],
  [/`rights.training` is false/, exportTestBundle(events, { profiles: ['AT-Training'] })],
  [/without its payload/, exportTestBundle(events, { ...TRAINING, omitPayloads: true })],
  [/no decision/, exportTestBundle([buildTrajectoryEvent('seen')], TRAINING)],
])('rejects a bundle with the error %s', (message, bundle) => {
  expect(() => serializeDerivedEpisode(bundle)).toThrow(message);
});
