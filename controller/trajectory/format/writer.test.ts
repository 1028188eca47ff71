import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { REDACTED } from '../../events/event.ts';
import { type FactContext, buildRewardRecord, buildVerifierResult } from './facts.ts';
import {
  buildTrajectoryEvent,
  CONTEXT,
  exportTestBundle,
  findPublishedSchemaErrors,
} from '../../../test/fixtures/trajectories.ts';
import type { TrajectoryEvent } from './request.ts';
import { readBundle, verifyDocument } from './verify.ts';

const SECRET = 'hunter2/"pass"';
const context: FactContext = { id: CONTEXT, getKind: (id) => (id.startsWith('at_') ? 'verification' : 'event') };

function buildPlayEvents(note: string): TrajectoryEvent[] {
  const gate = { verifier: 'gate', verifier_version: '1', checked_property: note, producer: 'controller' };
  const result = buildVerifierResult({ ...gate, evidence_refs: ['seen'], status: 'pass', output: { note } }, context);
  const policy = {
    policy: 'verdict',
    policy_version: '1',
    scope: 'trial',
    signal_type: 'scalar',
    aggregation: 'identity',
  };
  const reward = buildRewardRecord(
    {
      ...policy,
      sources: [result.id],
      attribution_target: 'event:act',
      value: [note],
      producer: 'p',
      timing: 'online',
    },
    context,
  );
  const outcome = { scope: 'trial', status: 'succeeded', terminal: true, evidence: ['seen'], value: note };
  return [
    buildTrajectoryEvent('act', {
      kind: 'decision',
      payload: { [note]: note },
      stateBefore: { id: 's', revision: 0, delta: note },
    }),
    buildTrajectoryEvent('seen', { actor: note, causes: [{ id: 'act' }], outcome }),
    buildTrajectoryEvent('gate', { kind: 'verification', fact: result }),
    buildTrajectoryEvent('gate-again', { kind: 'verification', fact: result }),
    buildTrajectoryEvent('reward', { kind: 'reward', fact: reward }),
  ].map((event, index) => ({ ...event, sequence: index + 1 }));
}

describe('a written trajectory', () => {
  it('is complete, matches the published schema, and contains each fact once', () => {
    const bytes = exportTestBundle(buildPlayEvents('fine'), {}, { bindings: { mods: ['b', 'a', 'b'] } });
    expect(findPublishedSchemaErrors('bundle', bytes)).toEqual([]);
    expect(readBundle(bytes)).toMatchObject({
      completeness: { status: 'complete', material_omissions: [] },
      source: { first_sequence: 1, last_sequence: 5 },
      bindings: { mods: ['a', 'b'] },
      edges: [{ from: 'event:act', to: 'event:seen', relation: 'caused_by' }],
      verifier_results: [{ asserted_at_node: 'event:gate' }],
      reward_records: [{ value: ['fine'] }],
      rights: { training: false, hosted_evaluation: false },
    });
  });

  it('is valid and deterministic for arbitrary payloads', async () => {
    await fc.assert(
      fc.property(fc.array(fc.oneof(fc.anything(), fc.jsonValue({ stringUnit: 'binary' }))), (payloads) => {
        const events = payloads.map((payload, index) => buildTrajectoryEvent(`e${index}`, { payload }));
        const bytes = exportTestBundle(events);
        expect(verifyDocument(bytes).errors).toEqual([]);
        expect(findPublishedSchemaErrors('bundle', bytes)).toEqual([]);
        expect(exportTestBundle(events).equals(bytes)).toBe(true);
      }),
      { seed: 11, numRuns: 150 },
    );
  });

  it('keeps every payload with its node in a long chain', () => {
    const payloads = Array.from({ length: 20_000 }, (_, n) =>
      n % 7 ? `é😀${'x'.repeat(n === 1 ? 200_000 : n % 50)}` : undefined,
    );
    const events = payloads.map((payload, n) =>
      buildTrajectoryEvent(`e${n}`, { payload, causes: n ? [{ id: `e${n - 1}` }] : [] }),
    );
    expect(readBundle(exportTestBundle(events)).nodes.map(({ payload }) => payload)).toEqual(payloads);
  });

  it('has a different id if the content or the rights differ', () => {
    const versions = [
      exportTestBundle(buildPlayEvents('a')),
      exportTestBundle(buildPlayEvents('b')),
      exportTestBundle(buildPlayEvents('a'), { rights: { hosted_evaluation: true } }),
    ];
    expect(new Set(versions.map((bytes) => readBundle(bytes).trajectory_id)).size).toBe(3);
  });

  it('has an edge for a cause that is added later, and an external parent for a missing cause', () => {
    const causes = [{ id: 'late', relation: 'triggered_by' }, { id: 'absent' }, { id: 'absent' }];
    const { nodes, edges, completeness } = readBundle(
      exportTestBundle([buildTrajectoryEvent('early', { causes }), buildTrajectoryEvent('late')]),
    );
    expect(edges).toMatchObject([{ from: 'event:late', to: 'event:early', relation: 'triggered_by' }]);
    expect(nodes[0]?.external_parents).toMatchObject([{ source_id: 'absent' }]);
    expect(completeness.status).toBe('partial');
  });

  it('declares the evidence and rewards that a filter excluded', () => {
    const [, , gate, , reward] = buildPlayEvents('fine');
    expect(readBundle(exportTestBundle([gate!])).nodes[0]?.external_parents).toMatchObject([
      { relation: 'cites', source_id: 'seen' },
    ]);
    const { reward_records, completeness } = readBundle(exportTestBundle([reward!]));
    expect(reward_records).toEqual([]);
    expect(completeness.material_omissions).toContain('rewards whose sources are outside the selection');
  });

  it('has the status open if the recorded work is unfinished', () => {
    expect(readBundle(exportTestBundle([], {}, { finished: false })).completeness.status).toBe('open');
  });

  it('truncates values beyond the depth limit and declares the truncation', () => {
    const payload: unknown = JSON.parse('['.repeat(200) + ']'.repeat(200));
    const { transform, completeness } = readBundle(exportTestBundle([buildTrajectoryEvent('a', { payload })]));
    expect(transform.operations).toContain('depth_truncation');
    expect(completeness.status).toBe('partial');
  });

  it.each<[RegExp, () => unknown]>([
    [/more than once/, () => exportTestBundle([buildTrajectoryEvent('a'), buildTrajectoryEvent('a')])],
    [
      /cycle/,
      () =>
        exportTestBundle([
          buildTrajectoryEvent('a', { causes: [{ id: 'b' }] }),
          buildTrajectoryEvent('b', { causes: [{ id: 'a' }] }),
        ]),
    ],
    [/topic is empty/, () => exportTestBundle([buildTrajectoryEvent('a', { topic: '' })])],
    [/yesterday/, () => exportTestBundle([buildTrajectoryEvent('a', { time: 'yesterday' })])],
    [/AT-Training/, () => exportTestBundle([], { rights: { training: true } })],
    [/belongs to/, () => exportTestBundle(buildPlayEvents('fine'), { context: 'another' })],
  ])('is rejected with the error %s', (message, write) => {
    expect(write).toThrow(message);
  });
});

describe('redaction', () => {
  it('removes a known secret from every field and encoding', () => {
    const note = `login ${SECRET} ${JSON.stringify(SECRET)} ${encodeURIComponent(SECRET)} ${btoa(SECRET)}`;
    const finishOptions = { reason: note, omissions: [note], bindings: { models: [note] }, extensions: { note } };
    const bytes = exportTestBundle(
      buildPlayEvents(note),
      { secrets: ['', 'hunter', SECRET], selection: note },
      finishOptions,
    );
    expect(bytes.toString()).not.toMatch(new RegExp(`hunter|pass\\\\|${btoa(SECRET).slice(0, 12)}`));
    const { disclosure, transform } = readBundle(bytes);
    expect(disclosure.redacted_fields).toContain('verifier_result.output.note');
    expect(transform.operations).toContain('secret_redaction');
  });

  it('removes values whose keys denote secrets', () => {
    const payload = { env: [{ 'rcon.password': 'a', 'X-Api-Key': { b: 1 } }], accessToken: 'c', input_tokens: 5 };
    const { nodes, disclosure } = readBundle(exportTestBundle([buildTrajectoryEvent('a', { payload })]));
    expect(nodes[0]?.payload).toEqual({
      env: [{ 'rcon.password': REDACTED, 'X-Api-Key': REDACTED }],
      accessToken: REDACTED,
      input_tokens: 5,
    });
    expect(disclosure.redacted_fields).toContain('payload.env[0].rcon.password');
  });

  it('removes user content unless includeUserContent is set', () => {
    const events = [
      buildTrajectoryEvent('typed', { authority: 'principal', payload: { command: 'say hi' } }),
      buildTrajectoryEvent('spec', { userContent: ['spec.task'], payload: { spec: { task: 'win', trials: 2 } } }),
    ];
    const { nodes, completeness } = readBundle(exportTestBundle(events));
    expect(nodes.map(({ payload }) => payload)).toEqual([REDACTED, { spec: { task: REDACTED, trials: 2 } }]);
    expect(completeness).toMatchObject({ status: 'partial', material_omissions: ['user content'] });
    const included = readBundle(exportTestBundle(events, { includeUserContent: true }));
    expect(included.nodes.map(({ payload }) => payload)).toEqual(events.map(({ payload }) => payload));
  });

  it('omits payloads and deltas on request', () => {
    const { nodes, states, completeness } = readBundle(
      exportTestBundle(buildPlayEvents('fine'), { omitPayloads: true }),
    );
    expect([nodes[0]?.payload, states[0]?.delta]).toEqual([undefined, undefined]);
    expect(completeness.material_omissions).toEqual(['event payloads']);
  });
});
