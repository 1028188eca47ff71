import type { ApplyOptions } from '../client/apply.ts';
import { type Client, getCapabilities } from '../operations/client.ts';
import { formatCount } from '../report/format.ts';
import type { Terminal } from './terminal.ts';

/** Returns callbacks that report what an interrupted `apply` stopped and what is still running. */
export function createInterruptReporter(terminal: Terminal, client: Client): ApplyOptions {
  const { hasController } = getCapabilities(client);
  return {
    onPausing(name) {
      if (!hasController) terminal.showProgress(`Playtest ${name}: pausing. Press Ctrl-C to exit immediately.`);
    },
    onPaused(name, { stopped, running }) {
      const sentences = [
        `Playtest ${name} is paused.`,
        stopped > 0 && `Stopped ${formatCount(stopped, 'play')}, which will be retried.`,
        running > 0 && `Left ${formatCount(running, 'job')} running, because a retry is not possible.`,
      ];
      terminal.warn(sentences.filter(Boolean).join(' '));
    },
    onAborted() {
      const remainingMessage = !hasController
        ? "Named labs and a fleet's ready labs keep running."
        : 'The resources keep running on the cluster.';
      terminal.warn(
        `${remainingMessage} \`labfleet apply\` resumes waiting, and \`labfleet delete\` deletes the resources.`,
      );
    },
  };
}
