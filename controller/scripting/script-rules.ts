import type { Comment, Node, Program } from 'oxc-parser';
import { FORBIDDEN_GLOBALS, SCENARIO_MODULE } from './forbidden-globals.ts';

export interface RuleViolation {
  offset: number;
  cause: string;
}

/** The position and scope of a node in the syntax tree. */
interface NodeContext {
  parent?: Node;
  key?: string;
  /** The names declared in the enclosing scopes, which shadow globals. */
  locals: ReadonlySet<string>;
  inType: boolean;
}

const TYPE_NODES = /^TS(TypeAliasDeclaration|InterfaceDeclaration|TypeParameter)/;
const NAME_KEYS = new Set(['property', 'key', 'label', 'imported', 'exported']);
const IMPORT_RESTRICTION = `A script can import only ${SCENARIO_MODULE}`;

/** Returns the forbidden imports, globals and directives in `program`, sorted by offset. */
export function findRuleViolations(program: Program, comments: Comment[]): RuleViolation[] {
  const violations = comments.flatMap((comment) => toViolations(comment.start, checkDirective(comment)));
  const visitNode = (node: Node, context: NodeContext): void => {
    violations.push(...toViolations(node.start, checkImport(node) ?? checkGlobalAccess(node, context)));
    const declared = listScopedNames(node);
    const locals = declared.length > 0 ? new Set([...context.locals, ...declared]) : context.locals;
    for (const [key, value] of Object.entries(node)) {
      const inType = context.inType || key === 'typeAnnotation' || TYPE_NODES.test(node.type);
      for (const child of [value].flat().filter(isNode)) visitNode(child, { parent: node, key, locals, inType });
    }
  };
  visitNode(program, { locals: new Set(), inType: false });
  return violations.toSorted((a, b) => a.offset - b.offset);
}

const toViolations = (offset: number, cause: string | undefined): RuleViolation[] => (cause ? [{ offset, cause }] : []);

const isNode = (value: unknown): value is Node => typeof (value as Node | null)?.type === 'string';

/** Checks for tsc directives. A triple-slash reference would make tsc read another file and quote it in its output. */
function checkDirective({ type, value }: Comment): string | undefined {
  if (type !== 'Line') return undefined;
  if (/^\/\s*</.test(value)) return `${IMPORT_RESTRICTION}, and cannot have a triple-slash directive.`;
  return /^\/?\s*@ts-nocheck/i.test(value)
    ? 'A script cannot use @ts-nocheck: the type check cannot be turned off.'
    : undefined;
}

function checkImport(node: Node): string | undefined {
  switch (node.type) {
    case 'ImportExpression':
    case 'TSImportEqualsDeclaration':
      return `${IMPORT_RESTRICTION}, and only with a plain import declaration.`;
    case 'TSModuleDeclaration':
      return node.id.type === 'Literal' ? `${IMPORT_RESTRICTION}, and cannot declare a module.` : undefined;
    default: {
      const path = 'source' in node ? node.source?.value : undefined;
      return path === undefined || path === SCENARIO_MODULE
        ? undefined
        : `${IMPORT_RESTRICTION}, not ${JSON.stringify(path)}.`;
    }
  }
}

function checkGlobalAccess(node: Node, { parent, key = '', locals, inType }: NodeContext): string | undefined {
  if (node.type !== 'Identifier' || !parent || inType || locals.has(node.name)) return undefined;
  if (NAME_KEYS.has(key) && !('computed' in parent && parent.computed)) return undefined;
  if (node.name !== 'Math') return FORBIDDEN_GLOBALS.get(node.name);
  const members = listAccessedMembers(parent, key);
  if (members.includes('random')) return FORBIDDEN_GLOBALS.get('Math.random');
  return members.includes(undefined)
    ? 'Access members of Math by name, as in Math.floor: an alias could expose Math.random, which is not seeded.'
    : undefined;
}

/** Returns the members that `parent` accesses on the object at `key`. A member without a static name is `undefined`. */
function listAccessedMembers(parent: Node, key: string): (string | undefined)[] {
  if (parent.type === 'MemberExpression' && key === 'object') return [getMemberName(parent.property, parent.computed)];
  if (parent.type !== 'VariableDeclarator' || parent.id.type !== 'ObjectPattern') return [undefined];
  return parent.id.properties.map((property) =>
    property.type === 'Property' ? getMemberName(property.key, property.computed) : undefined,
  );
}

function getMemberName(node: Node, computed: boolean): string | undefined {
  if (node.type === 'Literal') return String(node.value);
  return node.type === 'Identifier' && !computed ? node.name : undefined;
}

/** Returns the names that are scoped to `node`. */
function listScopedNames(node: Node): string[] {
  switch (node.type) {
    case 'Program':
    case 'BlockStatement':
    case 'StaticBlock':
      return node.body.flatMap(listDeclaredNames);
    case 'SwitchStatement':
      return node.cases.flatMap(({ consequent }) => consequent.flatMap(listDeclaredNames));
    case 'ForStatement':
      return listDeclaredNames(node.init);
    case 'ForInStatement':
    case 'ForOfStatement':
      return listDeclaredNames(node.left);
    case 'CatchClause':
      return listBoundNames(node.param);
    case 'FunctionDeclaration':
    case 'FunctionExpression':
    case 'ArrowFunctionExpression':
      return [node.id, ...node.params].flatMap(listBoundNames);
    default:
      return [];
  }
}

/** Skips a `declare` statement, which types a global and creates no variable. */
function listDeclaredNames(node: Node | null): string[] {
  if (!node || ('declare' in node && node.declare)) return [];
  if (node.type === 'ExportNamedDeclaration') return listDeclaredNames(node.declaration);
  if (node.type === 'VariableDeclaration') return node.declarations.flatMap(({ id }) => listBoundNames(id));
  return node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration' ? listBoundNames(node.id) : [];
}

function listBoundNames(pattern: Node | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ObjectPattern':
      return pattern.properties.flatMap(listBoundNames);
    case 'ArrayPattern':
      return pattern.elements.flatMap(listBoundNames);
    case 'Property':
      return listBoundNames(pattern.value);
    case 'AssignmentPattern':
      return listBoundNames(pattern.left);
    case 'RestElement':
      return listBoundNames(pattern.argument);
    default:
      return [];
  }
}
