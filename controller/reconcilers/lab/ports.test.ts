import { expect, it } from 'vitest';
import type { Lab } from '../../../crd/resource.ts';
import { buildNewLab, PORTS } from '../../../test/support/resources.ts';
import { choosePorts, createPortOwnerLookup } from './ports.ts';

const chooseTestPorts = (lab: Lab, others: Lab[] = [], isFree = (_port: number) => true) =>
  choosePorts(lab, createPortOwnerLookup(lab, others), async (port) => isFree(port));

const owner = buildNewLab({ status: { ports: PORTS } });

it('assigns four ports to each of 300 labs, all distinct and in range', async () => {
  const labs: Lab[] = [];
  for (let index = 0; index < 300; index++) {
    const metadata = { name: `lab-${index}` };
    labs.push(buildNewLab({ metadata, status: { ports: await chooseTestPorts(buildNewLab({ metadata }), labs) } }));
  }
  const ports = labs.flatMap(({ status }) => Object.values(status!.ports!));
  expect(new Set(ports.filter((port) => port >= 20_000 && port < 30_000)).size).toBe(1200);
});

it('keeps the previous ports of a lab, except a port that is in use', async () => {
  expect(await chooseTestPorts(owner, [owner])).toEqual(PORTS);
  const moved = await chooseTestPorts(owner, [owner], (port) => port !== PORTS.server);
  expect(moved).toEqual({ ...PORTS, server: expect.any(Number) });
  expect(Object.values(PORTS)).not.toContain(moved.server);
});

it('identifies labs by UID, not by name', () => {
  const sameNameLab = buildNewLab({ metadata: { uid: 'another' } });
  expect(Object.values(PORTS).map(createPortOwnerLookup(sameNameLab, [owner]))).toEqual(['a', 'a', 'a', 'a']);
});

it('uses a fixed port unchanged, and reassigns the role that had that port', async () => {
  const ports = await chooseTestPorts(
    buildNewLab({ spec: { ports: { bridge: PORTS.server, rcon: 0 } }, status: { ports: PORTS } }),
  );
  expect(ports).toMatchObject({ bridge: PORTS.server, rcon: PORTS.rcon });
  expect(ports.server).not.toBe(PORTS.server);
});

it('reports the cause if a port is unavailable', async () => {
  const buildFixedPortLab = (ports: object) => buildNewLab({ metadata: { name: 'b' }, spec: { ports } });
  await expect(chooseTestPorts(buildFixedPortLab({ server: PORTS.rcon }), [owner])).rejects.toMatchObject({
    kind: 'waiting',
    reason: 'PortConflict',
    message: 'Port 20002 is already assigned to lab a.',
  });
  await expect(chooseTestPorts(buildFixedPortLab({ server: 2000, rcon: 2000 }))).rejects.toMatchObject({
    kind: 'stalled',
  });
  await expect(chooseTestPorts(buildNewLab(), [], () => false)).rejects.toThrow('All 10000 ports');
});
