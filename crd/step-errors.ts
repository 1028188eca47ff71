// Error messages for step fields that were given a whole command in place of its arguments.

import { PLAYER_ACTION, TRIGGER, COMPLETE_CONDITION } from './play-rules.ts';

export function explainCondition(text: string): string {
  const condition = text
    .trim()
    .replace(/^\/?(execute +)?/, '')
    .replace(/ run .*/, '')
    .replace(/^(?=(block|blocks|entity|score|data|items|loaded|predicate|biome) )/, 'if ');
  return COMPLETE_CONDITION.test(condition)
    ? `a condition is only the test that follows "execute", with no "/" or "run". Write: ${condition}`
    : 'expected a complete condition, such as "if block 0 64 0 stone". Put it in quotes if it contains a #';
}

export function explainAction(text: string): string {
  const action = text.replace(/^\/?(player +\S+ +)?/, '');
  return PLAYER_ACTION.test(action)
    ? `give only the action, with no "/" or "player NAME". Write: ${action}`
    : 'expected a Carpet action such as "move forward", "look at 0 64 0" or "use"';
}

export function explainTrigger(text: string): string {
  const trigger = text.replace(/^\/?(trigger +)?/, '');
  return TRIGGER.test(trigger)
    ? `give only what follows "/trigger". Write: ${trigger}`
    : 'expected an objective, optionally followed by "set N" or "add N"';
}
