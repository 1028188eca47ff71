import { posix, resolve } from 'node:path';
import { ANNOTATIONS, type Lab } from '../../../crd/resource.ts';
import { CONTAINER_DIRECTORIES } from '../../protocol/worker-config.ts';
import type { LifecycleEvents } from '../../reconcilers/lab/run-status.ts';
import type { Deployment, Jar } from './jars.ts';
import {
  DEFAULT_AUDIT_DIR,
  DEFAULT_MEMORY,
  DEFAULT_SERVER_DIR,
  getInstanceId,
  isLive,
} from '../../protocol/run-plan.ts';
import { RUNTIME_CAPABILITIES, type RuntimeName } from '../../protocol/runtime-capabilities.ts';

// Builds the JSON files of `labs/NAME/` from the Lab, with the field names of lab_server.py. Times are Unix seconds.

export interface RecordedJar extends Jar {
  id: string;
  version: string;
  origin: string;
  required: boolean;
  deployedAt: number;
}

export interface LabView {
  lab: Lab;
  runtime: RuntimeName;
  directory: string;
  recorded: RecordedJar[];
  run: LifecycleEvents;
}

export const toUnixSeconds = (time: string | number | undefined): number | null =>
  time === undefined ? null : Math.floor(new Date(time).getTime() / 1000);

/**
 * Returns the lab's paths. For a container, `worldDir` and `auditDir` are paths inside it, and `serverDir` is a host
 * directory with a copy of `port.txt`.
 */
export function getLabPaths({
  lab: { spec },
  runtime,
  directory,
}: Pick<LabView, 'lab' | 'runtime' | 'directory'>): Record<'worldDir' | 'auditDir' | 'serverDir' | 'portFile', string> {
  const resolveLabPath = (path: string): string =>
    RUNTIME_CAPABILITIES[runtime].usesContainers
      ? posix.join(CONTAINER_DIRECTORIES.server, path)
      : resolve(directory, path);
  const serverDir = resolve(directory, spec.serverDir ?? DEFAULT_SERVER_DIR);
  return {
    worldDir: resolveLabPath('world'),
    auditDir: resolveLabPath(spec.auditDir ?? DEFAULT_AUDIT_DIR),
    serverDir,
    portFile: resolve(serverDir, 'port.txt'),
  };
}

const buildEndpointFields = (view: LabView): Record<string, unknown> => {
  const { server, rcon, vantage, bridge } = view.lab.status?.ports ?? {};
  return {
    instanceId: getInstanceId(view.lab),
    ...getLabPaths(view),
    serverPort: server,
    rconPort: rcon,
    serverVantagePort: vantage,
    bridgeApiPort: bridge,
    requiredMods: view.lab.spec.requiredMods ?? [],
  };
};

export function formatWorldLabel({
  spec: { world: { preset = 'void', seed: _seed, ...worldSource } = {} },
}: Lab): string {
  if (Object.keys(worldSource).length > 0) return 'copied save';
  return preset === 'normal' ? 'new world' : preset;
}

export const getServerPid = ({ lab, run }: Pick<LabView, 'lab' | 'run'>): number | null =>
  isLive(lab) ? (run.ready?.data.pid ?? null) : null;

export function buildLabDocument(view: LabView): Record<string, unknown> {
  const { metadata, spec, status = {} } = view.lab;
  return {
    name: metadata.name,
    runtime: view.runtime,
    ...buildEndpointFields(view),
    minecraft: status.minecraft,
    loader: status.loader,
    memory: spec.memory ?? DEFAULT_MEMORY,
    java: metadata.annotations?.[ANNOTATIONS.java] ?? null,
    jdk: metadata.annotations?.[ANNOTATIONS.jdk] ?? null,
    world: formatWorldLabel(view.lab),
    worldSource: spec.world?.sha256 ?? null,
    mods: view.recorded,
    extraJvmArgs: spec.jvmArgs ?? [],
    provisionedAt: toUnixSeconds(metadata.creationTimestamp),
    updatedAt: toUnixSeconds(Date.now()),
    restartPending: status.restartPending ?? false,
    lastStartedAt: toUnixSeconds(status.latest?.startedAt),
  };
}

export function buildIdentityDocument(
  view: LabView,
  { mods, problems }: Deployment,
  actualPort: number | null,
): Record<string, unknown> {
  const { metadata, status } = view.lab;
  const { portFile, ...endpoints } = buildEndpointFields(view);
  return {
    lab: metadata.name,
    ...endpoints,
    minecraft: status?.minecraft,
    loader: status?.loader,
    serverVantagePortFile: portFile,
    serverVantagePortActual: actualPort,
    mods,
    deploymentProblems: problems.map(({ message }) => message),
    running: isLive(view.lab),
    pid: getServerPid(view),
    restartPending: status?.restartPending ?? false,
    generatedAt: toUnixSeconds(Date.now()),
  };
}

export function buildRunDocument(
  view: LabView,
  plan: { mods: (Jar & { required: boolean; deviation?: string })[]; heapMiB: number; java?: string },
): Record<string, unknown> {
  const { latest, run } = view.lab.status ?? {};
  const hasDeviation = (deviation: string): boolean => plan.mods.some((mod) => mod.deviation === deviation);
  return {
    run,
    pid: view.run.ready?.data.pid ?? null,
    startedAt: toUnixSeconds(latest?.startedAt),
    java: plan.java ?? 'java',
    memory: `${plan.heapMiB}M`,
    argv: view.run.launched?.data.arguments ?? [],
    log: RUNTIME_CAPABILITIES[view.runtime].usesContainers ? null : resolve(view.directory, 'logs', 'console.log'),
    ...buildEndpointFields(view),
    modsAtStart: plan.mods.map(({ name, sha256, size, required, deviation }) => ({
      name,
      sha256,
      size,
      required,
      recorded: deviation !== 'unrecorded',
      drift: deviation === 'drift',
    })),
    modDriftAllowed: hasDeviation('drift'),
    unrecordedModsAllowed: hasDeviation('unrecorded'),
    stoppedAt: toUnixSeconds(latest?.end?.time),
  };
}
