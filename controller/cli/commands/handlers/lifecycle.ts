import { stringify } from 'yaml';
import { escapeControlCharacters } from '../../../util/escape.ts';
import type { LabDirectoryState } from '../../../provisioning/lab-directory/sync.ts';
import { startLab, type StartRequest, stopLab } from '../../../provisioning/lifecycle.ts';
import { planProvision, provisionLab } from '../../../provisioning/provision.ts';
import type { ProvisionRequest } from '../../../provisioning/provision-spec.ts';
import { describeResource } from '../../describe.ts';
import { type Handler, splitNameArgument, type NameOption } from '../../subcommand.ts';

export const handleProvision: Handler<NameOption & ProvisionRequest & { dryRun?: boolean }> = async (
  terminal,
  options,
  args,
) => {
  const [name] = splitNameArgument(options.name, args);
  const client = await terminal.getClient();
  if (options.dryRun) {
    const { desired } = await planProvision(client, name, options);
    return terminal.print(desired, () => stringify(desired, { version: '1.1' }).trimEnd());
  }
  const state = await provisionLab(client, name, options, terminal.signal);
  terminal.print(state.documents.lab, () => escapeControlCharacters(describeProvision(state)));
  for (const { message } of state.problems) terminal.warn(`Lab ${name} cannot start: ${message}`);
};

function describeProvision({ lab, directory, recorded, previousJars }: LabDirectoryState): string {
  const { minecraft, loader, ports = {}, restartPending } = lab.status ?? {};
  const describeJarChange = ({ name, sha256 }: (typeof recorded)[number]): string => {
    const previous = previousJars.find((jar) => jar.name === name);
    return previous ? (previous.sha256 === sha256 ? 'unchanged' : 'replaced') : 'added';
  };
  return [
    `Lab ${lab.metadata.name}: provisioned in ${directory}`,
    `  Minecraft ${minecraft}, Fabric Loader ${loader}`,
    `  ports: ${Object.entries(ports)
      .map((pair) => pair.join(' '))
      .join(', ')}`,
    ...recorded.map((jar) => `  mods: ${jar.name} (${describeJarChange(jar)}, ${jar.sha256})`),
    ...previousJars
      .filter((previous) => !recorded.some(({ name }) => name === previous.name))
      .map(({ name }) => `  mods: ${name} (removed)`),
    ...(restartPending ? ['  The change takes effect at the next start.'] : []),
  ].join('\n');
}

export const handleStart: Handler<NameOption & StartRequest> = async (terminal, options, args) => {
  const { lab, documents } = await startLab(
    await terminal.getClient(),
    splitNameArgument(options.name, args)[0],
    options,
    terminal.signal,
  );
  terminal.print(documents.identity, () => describeResource(lab));
};

export const handleStop: Handler<NameOption & { timeout?: number; force?: boolean }> = async (
  terminal,
  options,
  args,
) => {
  const { lab, documents } = await stopLab(
    await terminal.getClient(),
    splitNameArgument(options.name, args)[0],
    options,
    terminal.signal,
  );
  terminal.print(documents.identity, () => describeResource(lab));
  const { failed, reason, message } = lab.status?.latest?.end ?? {};
  if (failed) terminal.warn(`The last run of lab ${lab.metadata.name} failed. ${reason}: ${message}`);
};
