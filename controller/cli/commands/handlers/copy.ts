import { stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ignoreEnoent, createTerminalError } from '../../../util/failure.ts';
import { withAtomicFile } from '../../../util/files.ts';
import { openLabFiles } from '../../../queries/lab-files.ts';
import { isContained } from '../../../minecraft/paths.ts';
import type { Handler, NameOption } from '../../subcommand.ts';
import { writeAndHashFile } from '../../../util/digest.ts';

export const handleCopy: Handler<NameOption> = async (terminal, options, args) => {
  const [sourceArgument, destination = '.', ...extraArguments] = args as [string, ...string[]];
  const [, name, rawPath = ''] =
    /^([^:]+):(.*)$/.exec(options.name ? `${options.name}:${sourceArgument}` : sourceArgument) ?? [];
  if (!name || extraArguments.length > 0)
    throw createTerminalError(
      'Usage',
      `Expected LAB:PATH [DESTINATION], got "${args.join(' ')}". Example: labfleet cp smoke:audit ./out`,
    );
  const path = posix.normalize(rawPath).replace(/\/$/, '');
  using source = await openLabFiles(await terminal.getClient(), name);
  const files = (await source.files(path)).filter(isContained);
  if (files.length === 0) throw createTerminalError('NotFound', `Lab ${name} has no file at or under ${path}.`);
  if (destination === '-') {
    for (const file of files) await pipeline(await source.read(file), process.stdout, { end: false });
    return;
  }

  const isDirectoryDestination =
    /[/\\]$/.test(destination) || (await stat(destination).catch(ignoreEnoent))?.isDirectory();
  const root = isDirectoryDestination ? join(destination, posix.basename(path)) : destination;
  const copiedFiles: { path: string; sha256: string; size: number }[] = [];
  for (const file of files) {
    const target = join(root, posix.relative(path, file));
    copiedFiles.push({
      path: target,
      ...(await withAtomicFile(target, async (temporaryPath) =>
        writeAndHashFile(temporaryPath, await source.read(file)),
      )),
    });
  }
  terminal.print(copiedFiles, () => copiedFiles.map((file) => file.path).join('\n'));
};
