import type { Ports } from '../../crd/lab.ts';
import type { Judge } from '../../crd/models.ts';
import type { ModpackStatus, SkippedFile } from '../../crd/modpack.ts';
import type { PlaytestSpec } from '../../crd/playtest.ts';
import type { VariantResult, Verdict } from '../../crd/playtest-status.ts';
import type { Step } from '../../crd/steps.ts';
import type { BlobRef } from '../util/digest.ts';
import type { ModContents } from '../minecraft/mods/contents.ts';
import type { CommandReply } from '../minecraft/command-result.ts';
import type { TestResult } from '../minecraft/gametest-report.ts';
import type {
  ReasonAndMessage,
  Outcome,
  TrialId,
  PlayId,
  GateResult,
  RecordedTest,
  JudgeRunId,
  CriterionResult,
  ScenarioChanges,
  Usage,
  StartingState,
  AgentClaim,
  ActionStepResult,
  EpisodeState,
  GameObservation,
} from './playtest-values.ts';
import type { Restoration } from './restoration.ts';

export type * from './playtest-values.ts';

// Every later release reads stored events. Only add types and optional fields here; never change existing ones.

export interface RecordedMod extends BlobRef {
  name: string;
  id: string;
  version: string;
  origin: string;
  required: boolean;
  /** Set if the jar runs by an explicit exception: it differs from the listed jar (`drift`) or is not listed. */
  deviation?: 'drift' | 'unrecorded';
  /** Used to attribute console records. Absent from a Lock that release 0.1.0 resolved. */
  contents?: ModContents;
}

export interface RecordedDatapack extends BlobRef {
  name: string;
  /** The directories under `data/` in the pack and its active overlays, sorted. May include `minecraft`. */
  namespaces?: string[];
  /** Calls into the pack's own namespaces that no pack or mod of the Lock defines. `#` starts the id of a tag. */
  undefinedFunctions?: { id: string; file: string; line?: number }[];
  /** Directories that the game ignores because they have a name from before Minecraft 1.21. */
  legacyDirectories?: string[];
}

/** The state of the Lock's data packs at Ready, by name. */
export interface DatapackStatus {
  /** The reply of `datapack list enabled`, in ascending priority. */
  enabled: string[];
  /** Packs that the game can read and has not enabled. A pack in neither list was skipped. */
  disabled: string[];
  /** The ids among `undefinedFunctions` that a pack saved with the world defines. */
  definedByWorld: string[];
  /** Set if the game did not list its packs. The lists are then empty. */
  error?: string;
}

type EmptyData = Record<string, never>;

interface RunEvents {
  /** `harness` is the hash of the harness program that the sidecar contains. */
  'run.started': { plan: string; address?: string; pid: number; harness?: string };
  /** Recorded after all file hashes were verified again, immediately before the server starts. */
  'run.launched': {
    lock: string;
    mirror?: string;
    minecraft: string;
    loader: string;
    game: string;
    mods: RecordedMod[];
    datapacks: RecordedDatapack[];
    modpack?: ModpackStatus;
    skippedFiles?: SkippedFile[];
    skippedFileCount?: number;
    /** From the modpack and `config`. `files` may be truncated; `digest` covers all, and the pack's properties. */
    serverFiles?: { digest: string; count: number; files: (BlobRef & { path: string })[] };
    world?: string;
    images?: string[];
    ports: Ports;
    arguments: string[];
    /** The jar of the in-game component. */
    component?: BlobRef;
    /** The JVM's AOT cache, which was trained without mods. */
    aotCache?: BlobRef;
  };
  'run.ready': {
    pid: number;
    loaded: { id: string; version: string }[];
    datapacks?: DatapackStatus;
    /** Empty when the in-game component is fully attached. */
    componentErrors?: string[];
    /** Set if the run started from a snapshot. */
    restoration?: Restoration;
  };
  /** The sidecar started an embedded job, which writes `stream`. */
  'run.job': { stream: string };
  'run.stopping': { cause: 'Signal' | 'Requested' | 'Command' | 'Expired' | 'Failure'; failure?: ReasonAndMessage };
  /** `worldSaved` is false if the server did not complete its shutdown save. */
  'run.exited': { code?: number; worldSaved?: boolean; failure?: ReasonAndMessage & { lines?: string[] } };
  /** The last event of a run. Its optional blob is the world archive. */
  'run.sealed': { worldError?: string };
  /** The run's result as determined by the controller. Also recorded if the sidecar was killed. */
  'run.concluded': ReasonAndMessage & { failed: boolean; sealed: boolean; cause?: string };

  /** One test case of a GameTest server's report. */
  'gametest.result': TestResult;
  /** Follows the exit of a GameTest server. `testCount` is absent if there is no readable report. */
  'gametest.finished': {
    loaded: RunEvents['run.ready']['loaded'];
    code?: number;
    testCount?: number;
    reportError?: string;
  };

  console: { line: string };
  /** Content of a mod's file in the audit directory, or of a crash report. `offset` 0 replaces the file. */
  file: { path: string; offset: number; text?: string; base64?: string };
  /** Marks data that was not recorded. `of` names the data, and `why` gives the reason. */
  gap: { of: string; why: string };

  command: { command: string };
  reply: { text?: string; error?: string } & Omit<CommandReply, 'reply'>;
  /** With `until`, the step ends after the first tick at which one of those conditions is not false. */
  ticks: { ticks: number; until?: string[] };
  ticked: { from?: number; to?: number; error?: string };
  /** A barrier: all earlier console output and audit directory content precedes this event in the stream. */
  mark: EmptyData;
  /** The actor opened a connection to the JVM's debug port. */
  'debugger.attached': EmptyData;
  snapshot: { name: string; lab: string; run: number; minecraft: string; totalSize?: number };
}

interface PlaytestEvents {
  /** `scripts` contains the hash of each scenario's script. `harness` is the hash of the harness program. */
  'attempt.started': {
    spec: PlaytestSpec;
    variants: { name: string; revision?: string }[];
    scripts?: Record<string, string>;
    harness?: string;
    /** The names of the idle controls. If absent, only the genre `game` has an idle control. */
    controls?: string[];
    /** A hash of the configuration that the lab or the fleet was specified to run. */
    subject?: string;
    /** Which fields `subject` covers. Default: 1. */
    subjectFormat?: number;
  };
  /** A `rejudge` appends another `attempt.finished` event. The latest is authoritative. */
  'attempt.finished': { verdict: Verdict; variants: VariantResult[]; outcome: Outcome };
  'attempt.rejudged': { round: number; judges: Judge[]; request: string };
  /** An environment requested another episode after `attempt.finished`, which no longer applies. */
  'attempt.resumed': EmptyData;
  'attempt.abandoned': ReasonAndMessage;

  /** Recorded only for a named lab. `reset` is false if the trial uses the lab's current state. */
  'trial.prepared': TrialId & { lab: { name: string; uid: string }; state: StartingState; reset: boolean };
  /** The lab began `run` from the starting state. `snapshot` is the name under which the replaced world was saved. */
  'lab.reset': TrialId & { control?: string; run: number; checkpoint?: string; snapshot?: string };

  /**
   * `after` and `until` bound the play's range of the lab's stream. `unplayable` is the reason that the lab was
   * unusable.
   */
  'play.started': PlayId & {
    /** `restartPending` is true if the server was older than the lab's spec. */
    lab: { name: string; uid: string; run: number; lock?: string; restartPending?: boolean };
    after: number;
    /** The lab was created for this play, so its whole run is evaluated. */
    fresh?: boolean;
    plan?: string;
    /** The lab's sidecar runs the job. */
    embedded?: boolean;
    /** The play is an episode for which no client was waiting yet. */
    prefetch?: boolean;
    /** The lab is a GameTest server, so the play has no job. */
    gametest?: boolean;
    allowance?: Usage;
    unplayable?: ReasonAndMessage;
    /** For the idle control of a sandbox: the scenarios that it is compared with. */
    compared?: ScenarioChanges[];
  };
  /** `binaries` is a hash of the game, images, mods and data packs that ran. `wonAt` is a tick number. */
  'play.finished': PlayId & {
    until: number;
    gates: GateResult[];
    outcome: Outcome;
    spent?: Usage;
    binaries?: string;
    wonAt?: number;
    /** Set only for a scenario of the genre `sandbox`. */
    changed?: ScenarioChanges;
    tests?: RecordedTest[];
    /** With `keepFailed`: the hashes of the world and of the lab's spec, or why the world could not be stored. */
    kept?: { world?: string; spec?: string; error?: string };
  };
  /** The play's job and lab were released. */
  'play.released': PlayId;

  /** The blob is the judge's complete input. `rubric` is a hash of the judge's settings. */
  'hearing.started': JudgeRunId & { plan: string; rubric: string; allowance: Usage };
  /** `answer` is the output of a container judge. A model judge's answers are in its job's stream. */
  'hearing.finished': JudgeRunId & { criteria: CriterionResult[]; outcome: Outcome; spent: Usage; answer?: string };
  'hearing.released': JudgeRunId;
}

/** The observations and actions of a job. These events do not classify failures. */
interface HarnessEvents {
  'harness.started': EmptyData;
  'harness.finished': { interruption?: ReasonAndMessage };
  spawn: { player: string; present: boolean; observed: string };
  step: ActionStepResult & {
    phase: 'setup' | 'play';
    index: number;
    step: Step;
    /** A command with no expectation whose success flag could not be read, or a chat step that may lack lines. */
    unverified?: boolean;
  };
  observation: GameObservation;
  /**
   * The first observation of an episode. `client` is the actor that sends its actions. `parent` names the
   * `episode.forked` event that a fork continues from.
   */
  'episode.reset': { observation: GameObservation; client?: string; parent?: { trial: number; event: string } };
  /** One action. Its causes are its `step` events. `reward` is absent if the client never sent its custom reward. */
  'episode.step': {
    action: Step[];
    results: ActionStepResult[];
    observation: GameObservation;
    reward?: number;
    terminated: boolean;
    truncated: boolean;
  };
  /** `world` is the hash of the world that the lab's `snapshot` event stored. */
  'episode.forked': EpisodeState & { world: string };
  /** One call of `game.log`. `line` is its line in the script. */
  'script.log': { message: string; line?: number };
  /** The result of a script or an agent. `failed` means that one of the driver's own expectations failed. */
  'driver.finished': ReasonAndMessage & { result: 'done' | 'failed' | 'broke' | 'exhausted'; claim?: AgentClaim };

  /** One request attempt, stored before it is sent. `reserved` counts as its usage until the reply is recorded. */
  'model.request': {
    baseURL: string;
    body: Record<string, unknown>;
    /** The earlier request of this stream whose first messages and tools precede those in `body`. */
    base?: { seq: number; messageCount: number; toolCount: number };
    reserved: Usage;
  };
  'model.reply': { body?: unknown; error?: string; spent: Usage };
  tool: { id: string; name: string; arguments: string; result: string; refused?: boolean };
  /** The final text of a vote, after any repair request. */
  vote: { vote: number; text?: string; error?: ReasonAndMessage };
}

interface UserEvents {
  /** A reward record of the trajectory format. `id` is the hash of `content`. */
  reward: { id: string; content: Record<string, unknown> };
}

export type EventData = RunEvents & PlaytestEvents & HarnessEvents & UserEvents;
export type EventType = keyof EventData;
