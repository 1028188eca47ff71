import { buildProgram } from './program.ts';

// EPIPE means that the reader closed the pipe, as in `labfleet logs | head`.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit(0);
});
// Ignore stderr write errors: cleanup must continue after Ctrl-C has terminated the process that reads stderr.
process.stderr.on('error', () => {});

const program = buildProgram();
// Only a leading `--version` prints labfleet's version. After a subcommand, it is an option of `build-mod`.
void program.parseAsync(
  process.argv.map((argument, index) => (index === 2 && argument === '--version' ? '-V' : argument)),
);
