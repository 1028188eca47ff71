export const RUNTIME_NAMES = ['docker', 'kubernetes', 'process'] as const;
export type RuntimeName = (typeof RUNTIME_NAMES)[number];

/** How runtimes differ for their callers. Only the code that constructs a runtime compares its name. */
export interface RuntimeCapabilities {
  /** A lab's server directory outlives its runs. Otherwise only the archive of a run keeps its world. */
  persistsWorld: boolean;
  /** The platform may end a run at any time. The lab is then started again. */
  canEvict: boolean;
  /** A fleet refills its ready labs by itself. Otherwise it does so only while a command waits. */
  keepsWarmPool: boolean;
  /** One controller process reconciles, apart from the user's machine. Otherwise each command reconciles for itself. */
  hasController: boolean;
  /** A lab's ports are published on the loopback address of the user's machine. */
  usesLoopback: boolean;
  /** Servers and jobs run in containers, and so share no files, Java or loopback address with the user. */
  usesContainers: boolean;
}

const SINGLE_MACHINE = {
  persistsWorld: true,
  canEvict: false,
  keepsWarmPool: false,
  hasController: false,
  usesLoopback: true,
};

export const RUNTIME_CAPABILITIES: Record<RuntimeName, RuntimeCapabilities> = {
  process: { ...SINGLE_MACHINE, usesContainers: false },
  docker: { ...SINGLE_MACHINE, usesContainers: true },
  kubernetes: {
    persistsWorld: false,
    canEvict: true,
    keepsWarmPool: true,
    hasController: true,
    usesLoopback: false,
    usesContainers: true,
  },
};
