import { randomBytes } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { requestJson } from '../../controller/util/http.ts';
import { hashEvent } from '../../controller/events/event.ts';
import { findCondition } from '../../controller/resources/conditions.ts';
import { execOrThrow } from '../support/programs.ts';
import { SIMULATED_SPEC, type SimulatedLabs } from '../support/simulated-labs.ts';
import { useController } from './fixture.ts';

const fixture = useController({ started: false });

const VOLUME_BYTES = 96 * 2 ** 20;
const diskFullError = expect.objectContaining({ reason: 'DiskFull', kind: 'transient' });

/** Opens the event stream of `lab` as its sidecar. `appendLines` appends about 1 MB of console events. */
async function openConsoleStream(labs: SimulatedLabs, lab: string) {
  const sidecar = await labs.connectStore(labs.getLabPod(lab));
  const user = await labs.connectStore();
  onTestFinished(() => [sidecar, user].forEach((caller) => caller[Symbol.dispose]()));
  const { name: stream } = (await user.store.listStreams(`lab/${lab}/`))[0]!;
  let head = await user.store.getHead(stream);
  const appendLines = async () => {
    let lastEvent = head;
    const data = { line: 'x'.repeat(1000) };
    const events = Array.from(
      { length: 800 },
      () => (lastEvent = hashEvent(lastEvent, { type: 'console', actor: 'server', data })),
    );
    head = await sidecar.store.append(stream, events);
  };
  return { user, stream, appendLines, getAcknowledgedHead: () => head };
}

test('on a full volume, labs report DiskFull, the controller restarts, evidence is readable, and a prune recovers', async () => {
  const { controller } = fixture;
  await execOrThrow('mount', ['-t', 'tmpfs', '-o', `size=${VOLUME_BYTES}`, 'tmpfs', controller.home]);
  onTestFinished(async () => {
    await controller.stop();
    await execOrThrow('umount', ['--lazy', controller.home]);
  });
  await controller.start();
  const labs = await fixture.createNamespace();
  const pollPhases = () => expect.poll(() => labs.list('Lab').map(({ status }) => status?.phase));
  await labs.apply('Lab', 'gone', SIMULATED_SPEC);
  await pollPhases().toEqual(['Ready']);
  const { appendLines: appendToDeletedLab } = await openConsoleStream(labs, 'gone');
  for (let page = 0; page < 40; page++) await appendToDeletedLab();
  await labs.deleteAllResources();
  await labs.apply('Lab', 'running', SIMULATED_SPEC);
  await pollPhases().toEqual(['Ready']);
  const { user, stream, appendLines, getAcknowledgedHead } = await openConsoleStream(labs, 'running');
  const fillerPath = join(controller.home, 'filler');
  onTestFinished(() => rm(fillerPath, { force: true }));
  const fillVolume = async () => {
    await expect(writeFile(fillerPath, Buffer.alloc(VOLUME_BYTES), { flag: 'a' })).rejects.toThrow('ENOSPC');
    await expect(async () => {
      for (;;) await appendLines();
    }).rejects.toEqual(diskFullError);
  };

  await fillVolume();
  await expect(user.store.putBlob([randomBytes(2 ** 20)])).rejects.toEqual(diskFullError);
  await labs.apply('Lab', 'new', {
    ...SIMULATED_SPEC,
    datapacks: [{ name: 'p', files: { 'data/p/function/f.mcfunction': 'say hi' } }],
  });
  await expect.poll(() => findCondition(labs.list('Lab')[1]!, 'Ready')?.reason).toBe('DiskFull');

  await controller.stop();
  await writeFile(fillerPath, Buffer.alloc(VOLUME_BYTES), { flag: 'a' }).catch(() => {});
  await controller.start();
  expect(await user.store.getHead(stream)).toEqual(getAcknowledgedHead());
  await fillVolume();
  const newNamespace = await fixture.createNamespace();
  await newNamespace.apply('Lab', 'first', SIMULATED_SPEC);
  await expect.poll(() => findCondition(newNamespace.list('Lab')[0]!, 'Ready')?.reason).toBe('DiskFull');
  expect(await requestJson(user.peer, 'POST /v1/prune', { json: { labs: ['gone'] } })).toMatchObject({
    evidence: [{ name: 'gone' }],
  });

  await appendLines();
  await pollPhases().toEqual(['Ready', 'Ready']);
});
