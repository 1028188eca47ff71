// Loom puts JetBrains' annotations on the compile class path, and a server has no copy. They have no run-time effect,
// so equivalent declarations are enough to compile a mod.

import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { PackFile } from '../minecraft/datapack.ts';
import { openZip } from '../minecraft/zip.ts';

const PACKAGE_NAME = 'org.jetbrains.annotations';
const PACKAGE_PATH = PACKAGE_NAME.replaceAll('.', '/');

const TYPE_USE = '@Target({METHOD, FIELD, PARAMETER, LOCAL_VARIABLE, TYPE_USE})';
const OPTIONAL_VALUE = 'String value() default "";';

const declareAnnotation = (name: string, body = '', target = ''): string =>
  `${target} public @interface ${name} { ${body} }`;

const API_STATUS_MEMBERS = [
  ...['Internal', 'Experimental', 'NonExtendable', 'OverrideOnly'].map((name) => declareAnnotation(name)),
  declareAnnotation('Obsolete', 'String since() default "";'),
  declareAnnotation('ScheduledForRemoval', 'String inVersion() default "";'),
  declareAnnotation('AvailableSince', 'String value();'),
];

const ANNOTATIONS: [name: string, body?: string, target?: string][] = [
  ['NotNull', `${OPTIONAL_VALUE} Class<? extends Exception> exception() default Exception.class;`, TYPE_USE],
  ['Nullable', OPTIONAL_VALUE, TYPE_USE],
  ['UnknownNullability', OPTIONAL_VALUE, '@Target(TYPE_USE)'],
  ['Unmodifiable', '', '@Target(TYPE_USE)'],
  ['UnmodifiableView', '', '@Target(TYPE_USE)'],
  ['Range', 'long from(); long to();', '@Target(TYPE_USE)'],
  ['NonNls', '', TYPE_USE],
  ['Contract', `${OPTIONAL_VALUE} boolean pure() default false; String mutates() default "";`],
  ['NotNullByDefault'],
  ['CheckReturnValue'],
  ['MustBeInvokedByOverriders'],
  ['Blocking'],
  ['NonBlocking'],
  ['TestOnly'],
  ['VisibleForTesting'],
];

const DECLARATIONS = new Map([
  ['ApiStatus', `public final class ApiStatus { ${API_STATUS_MEMBERS.join('\n')} }`],
  ...ANNOTATIONS.map(([name, body, target]) => [name, declareAnnotation(name, body, target)] as const),
]);

const FILE_HEADER = `package ${PACKAGE_NAME};
import java.lang.annotation.Target;
import static java.lang.annotation.ElementType.*;`;

/** Writes the declarations to `sourcePath` if `javaFiles` use the package and no jar in `classpath` provides it. */
export async function writeAnnotationSources(
  javaFiles: PackFile[],
  classpath: string[],
  sourcePath: string,
): Promise<void> {
  if (!javaFiles.some(({ content }) => content.includes(PACKAGE_NAME))) return;
  for (const jarPath of classpath) {
    using jar = await openZip(jarPath);
    if (jar.names.includes(`${PACKAGE_PATH}/NotNull.class`)) return;
  }
  await mkdir(join(sourcePath, PACKAGE_PATH), { recursive: true });
  for (const [name, declaration] of DECLARATIONS)
    await writeFile(join(sourcePath, PACKAGE_PATH, `${name}.java`), `${FILE_HEADER}\n${declaration}\n`);
}
