// Forms that mean the same, and that take less Storage.
import type * as ES from "estree";
import { binary, isFunction, rewrite, statement, type Path } from "../tree.ts";
import { isPackages } from "./census.ts";
import { usesCall } from "./inlining.ts";
import type { PathTest } from "./rare.ts";

export function abridge(program: ES.Program, isRare: PathTest): void {
  rewrite(program, (node, path) => {
    if (node.type === "BlockStatement") node.body = flattened(node.body);
    else if (isFunction(node) && isPackages(node)) shortenFunction(node, path, isRare);
    return node.type === "IfStatement" && isRare(path) ? shortenChoice(node) : undefined;
  });
  program.body = flattened(program.body as ES.Statement[]);
}

const isScoped = (item: ES.Statement): boolean =>
  item.type === "FunctionDeclaration" || (item.type === "VariableDeclaration" && item.kind !== "var");

function flattened(body: readonly ES.Statement[]): ES.Statement[] {
  return body.flatMap((item) => (item.type === "BlockStatement" && !item.body.some(isScoped) ? item.body : item));
}

function shortenFunction(node: ES.Function, path: Path, isRare: PathTest): void {
  if (node.body.type !== "BlockStatement") return;
  const { body } = node.body;
  const last = body.at(-1);
  if (last?.type === "ReturnStatement" && !last.argument) body.pop();
  else if (isRare({ node: node.body, key: "body", parent: path })) while (joinReturns(body));

  const { key, parent } = path;
  const isMethod = parent!.node.type === "Property" && (parent!.node.method || parent!.node.kind !== "init");
  const isCalled = key === "callee" && parent!.node.type === "CallExpression";
  // Any other may be a constructor.
  if (node.type !== "FunctionExpression" || node.id || isMethod || !(isCalled || /^(arguments|value)$/.test(key)))
    return;
  if (usesCall(node)) return;
  const result = body.length === 1 && body[0]!.type === "ReturnStatement" && body[0].argument;
  if (result || (node.params.length === 1 && !isCalled))
    Object.assign(node, { type: "ArrowFunctionExpression", expression: !!result, body: result || node.body });
}

/** Makes one statement of a last `return` and a choice to return before it. Says whether there were such. */
function joinReturns(body: ES.Statement[]): boolean {
  const [choice, last] = body.slice(-2);
  if (choice?.type !== "IfStatement" || choice.alternate || choice.consequent.type !== "ReturnStatement") return false;
  if (last?.type !== "ReturnStatement" || !last.argument || !choice.consequent.argument) return false;
  const joined = statement`return ${choice.test} ? ${choice.consequent.argument} : ${last.argument}`;
  body.splice(-2, 2, { ...joined, loc: choice.loc });
  return true;
}

function unbraced(branch: ES.Statement): ES.Statement {
  const only = branch.type === "BlockStatement" && branch.body.length === 1 ? branch.body[0]! : branch;
  return /^(Expression|Return|Throw)Statement$/.test(only.type) ? only : branch;
}

/** Whether it can stand beside `&&` with no brackets. */
function bindsTightly(node: ES.Expression): boolean {
  if (node.type === "LogicalExpression") return node.operator === "&&";
  return !/^(Assignment|Conditional|Sequence|ArrowFunction)/.test(node.type);
}

function shortenChoice(node: ES.IfStatement): ES.Statement | undefined {
  const { test } = node;
  const branch = (node.consequent = unbraced(node.consequent));
  node.alternate &&= unbraced(node.alternate);
  if (node.alternate || branch.type !== "ExpressionStatement" || !bindsTightly(branch.expression)) return undefined;
  if (test.type === "UnaryExpression" && test.operator === "!" && bindsTightly(test.argument))
    return statement`${binary(test.argument, "||", branch.expression)}`;
  return bindsTightly(test) ? statement`${test} && ${branch.expression}` : undefined;
}
