import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { hasReason, getErrorMessage } from '../../../util/failure.ts';
import { withAtomicFile } from '../../../util/files.ts';
import { escapeControlCharacters } from '../../../util/escape.ts';
import {
  episodeOf,
  makeSigningKey,
  signTrajectory,
  type Verification,
  type VerifyOptions,
  verifyTrajectory,
} from '../../../trajectory/export/files.ts';
import { episodeBytes } from '../../../trajectory/format/episode.ts';
import type { Terminal } from '../../terminal.ts';
import type { Handler } from '../../subcommand.ts';
import { writeAndHashFile } from '../../../util/digest.ts';

const EXIT_CODES = { valid: 0, invalid: 1, unreadable: 2 };

/** Stops V8's young generation from growing. Otherwise it uses more memory than a large trajectory. */
export const disableSemiSpaceGrowth = (): void => setFlagsFromString('--semi-space-growth-factor=1');

/**
 * Writes `document.bytes` to the file `output` and prints a summary. Without `output`, writes only the bytes to stdout.
 */
export async function writeDocument(
  terminal: Terminal,
  output: string | undefined,
  document: { bytes: Iterable<Uint8Array>; summary: object; text: string },
): Promise<void> {
  if (output !== undefined) {
    const file = await withAtomicFile(output, (temporaryPath) => writeAndHashFile(temporaryPath, document.bytes));
    return terminal.print({ ...document.summary, output, ...file }, () =>
      escapeControlCharacters(`${output}: ${document.text}`),
    );
  }
  for (const chunk of document.bytes) if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
}

export const handleVerify: Handler<VerifyOptions> = async (terminal, options, [file = '']) => {
  disableSemiSpaceGrowth();
  const report = await verifyTrajectory(file, options).catch((error: unknown): Verification => {
    if (!hasReason(error, 'InvalidPath')) throw error;
    return { verdict: 'unreadable', errors: [getErrorMessage(error)], warnings: [] };
  });
  terminal.print(report, () => escapeControlCharacters(describeVerification(file, report)));
  return EXIT_CODES[report.verdict];
};

function describeVerification(file: string, report: Verification): string {
  const size =
    report.verdict === 'unreadable'
      ? ''
      : report.kind === 'bundle'
        ? ` (${report.nodes} nodes, ${report.edges} edges)`
        : ` (${report.transitions} transitions)`;
  return [
    `${file}: ${report.verdict}${size}${report.signedBy ? `, signed by ${report.signedBy}` : ''}`,
    ...report.errors.map((error) => `error: ${error}`),
    ...report.warnings.map((warning) => `warning: ${warning}`),
  ].join('\n');
}

export const handleEpisode: Handler<{ output?: string }> = (terminal, { output }, [file = '']) => {
  const derived = episodeOf(file);
  const summary = { id: derived.episode_id, transitions: derived.transitions.length };
  return writeDocument(terminal, output, {
    bytes: episodeBytes(derived),
    summary,
    text: `${summary.transitions} transitions`,
  });
};

export const handleSign: Handler<{ key: string; output?: string }> = async (terminal, { key, output }, [file = '']) => {
  disableSemiSpaceGrowth();
  const signature = await signTrajectory(file, key, output);
  terminal.print({ signature }, () => `Wrote ${signature}.`);
};

export const handleKeygen: Handler = async (terminal, _options, [file = '']) => {
  const files = await makeSigningKey(file);
  terminal.print(
    files,
    () => `Keep the private key ${files.privateKey} secret, and distribute the public key ${files.publicKey}.`,
  );
};
