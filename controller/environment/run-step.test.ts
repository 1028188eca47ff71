import { expect, test } from 'vitest';
import { parseRconReply } from '../minecraft/command-result.ts';
import { evaluateRunStep } from './run-step.ts';

const BALANCE = 'Balance: 20 \u001E1 0 0';
const NO_ENTITY = 'No entity was found\u001E0 1 1';
const SYNTAX_ERROR = 'Unknown or incomplete command. See below for errorbank<--[HERE]\u001E0 0 2';

test.each([
  [{}, BALANCE, 'done'],
  [{ expect: 'Balance: 20' }, BALANCE, 'done'],
  [{ expect: 'Balance: 2' }, BALANCE, 'unmet'],
  [{ equals: 'Balance: 20' }, BALANCE, 'done'],
  [{ equals: 'Balance' }, BALANCE, 'unmet'],
  [{ equals: '' }, BALANCE, 'unmet'],
  [{ matches: '^Balance: \\d+' }, BALANCE, 'done'],
  [{ expect: 'Balance', matches: '^\\d' }, BALANCE, 'unmet'],
  [{}, NO_ENTITY, 'unmet'],
  [{ allowFailure: false }, NO_ENTITY, 'unmet'],
  [{ allowFailure: true }, NO_ENTITY, 'done'],
  [{ expect: 'No entity' }, NO_ENTITY, 'done'],
  [{ allowFailure: true, expect: 'Killed' }, NO_ENTITY, 'unmet'],
  [{ allowFailure: true }, SYNTAX_ERROR, 'invalid'],
  [{ expect: 'Unknown or incomplete command' }, SYNTAX_ERROR, 'done'],
  [{ matches: 'bank' }, SYNTAX_ERROR, 'invalid'],
  [{ matches: '.' }, SYNTAX_ERROR, 'invalid'],
])('a run step with %j and the reply %j is %s', (options, rawReply, expected) => {
  expect(evaluateRunStep({ run: 'bank', ...options }, parseRconReply(rawReply)).result).toBe(expected);
});
