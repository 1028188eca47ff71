import { escapeControlCharacters } from '../../../util/escape.ts';
import { runDoctorChecks } from '../../../client/doctor.ts';
import { indentText } from '../../describe.ts';
import { colorize } from '../../terminal.ts';
import type { Handler } from '../../subcommand.ts';

export const handleDoctor: Handler<object> = async (terminal) => {
  const results = await runDoctorChecks(terminal.options);
  const lines = results.map(({ check, ok, needed, found, remedy }) => {
    const statusLabel = ok ? colorize('green', 'ok     ') : colorize(needed ? 'red' : 'yellow', 'missing');
    return `${statusLabel} ${check}: ${escapeControlCharacters(found)}${ok ? '' : `\n      ${indentText(remedy)}`}`;
  });
  const ok = results.every((result) => result.ok || !result.needed);
  terminal.print({ ok, checks: results }, () => lines.join('\n'));
  return ok ? 0 : 1;
};
