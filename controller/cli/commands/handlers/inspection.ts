import type { Lab } from '../../../../crd/resource.ts';
import { escapeControlCharacters } from '../../../util/escape.ts';
import { getServerPid } from '../../../provisioning/lab-directory/documents.ts';
import type { LabDirectoryState } from '../../../provisioning/lab-directory/sync.ts';
import { streamConsoleLines } from '../../../queries/history.ts';
import { inspectLab, verifyLab } from '../../../provisioning/inspect.ts';
import { findCondition } from '../../../resources/conditions.ts';
import { describeResource, indentText } from '../../describe.ts';
import { type Cell, formatTable } from '../../table.ts';
import { colorize } from '../../terminal.ts';
import { type Handler, splitNameArgument, type NameOption } from '../../subcommand.ts';
import { isLive } from '../../../protocol/run-plan.ts';

const formatLabPhase = ({ status }: Lab): string => (status?.phase ?? 'Pending').toLowerCase();

function describeFields(fields: Record<string, unknown>, { mods }: LabDirectoryState): string {
  const scalarFields = Object.entries(fields).filter(([, value]) => value === null || typeof value !== 'object');
  const jarRows = mods.map(({ name, sha256, drift, recorded, required }) => {
    const notes = [required && 'required', drift && 'drift', !recorded && 'unrecorded'].filter(Boolean);
    return ['mod', `${name} ${sha256} ${notes.join(', ')}`];
  });
  return formatTable([...(scalarFields as Cell[][]), ...jarRows]);
}

export const handleStatus: Handler<NameOption & { tail?: number }> = async (terminal, options, args) => {
  const [name] = splitNameArgument(options.name, args);
  const client = await terminal.getClient();
  const state = await inspectLab(client, name);
  const { lab, documents } = state;
  const { reason, message } = findCondition(lab, 'Ready') ?? {};
  const lines =
    options.tail && state.run.started
      ? await Array.fromAsync(streamConsoleLines(client, { name }, { tail: options.tail }))
      : [];
  const currentState = {
    lab: name,
    state: formatLabPhase(lab),
    running: isLive(lab),
    pid: getServerPid(state),
    reason,
    message,
  };
  const { run, minecraft, loader, restartPending, ports, latest } = lab.status ?? {};
  const displayedFields = {
    state: currentState.state,
    run,
    minecraft,
    loader,
    restartPending,
    expiresAt: latest?.expiresAt,
    ...ports,
  };
  terminal.print({ ...documents.lab, ...currentState, status: lab.status, tail: lines }, () =>
    [
      describeResource(lab),
      indentText(describeFields(displayedFields, state)),
      ...lines.map(escapeControlCharacters),
    ].join('\n'),
  );
};

export const handleIdentity: Handler<NameOption> = async (terminal, options, args) => {
  const state = await inspectLab(await terminal.getClient(), splitNameArgument(options.name, args)[0]);
  const { documents, problems } = state;
  terminal.print(documents.identity, () =>
    [
      describeFields(documents.identity, state),
      ...problems.map(({ message }) => escapeControlCharacters(message)),
    ].join('\n'),
  );
  return problems.length > 0 ? 1 : 0;
};

export const handleVerify: Handler<NameOption & { requireVantage?: boolean }> = async (terminal, options, args) => {
  const [name] = splitNameArgument(options.name, args);
  const client = await terminal.getClient();
  const state = await inspectLab(client, name);
  const problems = await verifyLab(client, state, options);
  const ok = problems.length === 0;
  terminal.print({ lab: name, ok, problems, mods: state.mods }, () =>
    ok
      ? `Lab ${name}: ${colorize('green', 'ok')}, with ${state.mods.length} jars as recorded`
      : `Lab ${name}: ${colorize('red', 'not ok')}\n${indentText(problems.join('\n'))}`,
  );
  return ok ? 0 : 1;
};
