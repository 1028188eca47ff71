import { appendFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import type { Reporter } from 'vitest/node';

/** Creates a reporter that appends one line to `file` for each failure, for the summary at the end of the test log. */
export const createFailureListReporter = (file: string): Reporter => ({
  onTestRunEnd(modules, unhandledErrors) {
    const appendFailure = (location: string, errors: readonly { message: string }[] = []): void => {
      for (const { message } of errors.slice(0, 1))
        appendFileSync(
          file,
          `${location}: ${stripVTControlCharacters(message).replaceAll(/\s+/g, ' ').slice(0, 300)}\n`,
        );
    };
    for (const module of modules) {
      const location = `${module.project.name} ${module.relativeModuleId}`;
      for (const suite of [module, ...module.children.allSuites()]) appendFailure(location, suite.errors());
      for (const test of module.children.allTests('failed'))
        appendFailure(`${location} > ${test.name}`, test.result().errors);
    }
    appendFailure('outside any test', unhandledErrors);
  },
});
