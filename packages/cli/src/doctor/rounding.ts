// Finds the settings in an application's source that round 64-bit integers. Each database's folder knows its drivers'.
import type { RoundingSetting } from '@keywright/migrate/internal'
import { type Project, shown } from '../project/project.js'
import { constantOf } from '../source/constants.js'
import type { SourceFile } from '../source/source-file.js'
import { as, type Node, startOf } from '../source/syntax.js'
import { nameOf, optionOf, propertiesOf } from '../source/values.js'

export interface DriverRounding {
  /** `adapted` says that the project uses an adapter of Keywright's that makes some drivers exact by itself. */
  culpritsIn(file: SourceFile, adapted: boolean): Culprit[]
}

/** A piece of source that rounds, and what to write in its place. */
export interface Culprit {
  readonly node: Node
  readonly effect: string
  readonly replacement: string
}

export const ROUNDS = 'reads 64-bit integers as numbers'

export function settingOf(project: Project, file: SourceFile, culprit: Culprit): RoundingSetting {
  const where = `${shown(project, file.path)}:${file.text.slice(0, startOf(culprit.node)).split('\n').length}`
  return {
    problem: `${where} ${culprit.effect}.`,
    edit: `In ${where}, replace «${file.textOf(culprit.node)}» with «${culprit.replacement}»`,
  }
}

/** The properties and assignments that give an option a `bad` value. */
export function setTo(file: SourceFile, option: string, bad: RegExp, good: string): Culprit[] {
  return file.findAll('ObjectProperty', 'AssignmentExpression').flatMap((node) => {
    const [key, value] = node.type === 'ObjectProperty' ? [node.key, node.value] : [node.left, node.right]
    if (nameOf(key) !== option || !bad.test(file.textOf(value))) return []
    return { node, effect: ROUNDS, replacement: file.text.slice(startOf(node), startOf(value)) + good }
  })
}

/** Adds an option, given as `name: value`, to an object literal that plainly lacks it. */
export function lacking(
  file: SourceFile,
  given: Node | undefined,
  option: string,
  effect: string,
): Culprit[] {
  const object = as(constantOf(file, given), 'ObjectExpression')
  const [first] = propertiesOf(object)
  const isSpelledOut = propertiesOf(object).length === object?.properties.length
  if (!first || !isSpelledOut || optionOf(object, option.replace(/:.*/, ''))) return []
  return [{ node: first, effect, replacement: `${file.textOf(first)}, ${option}` }]
}

export function uses(file: SourceFile, module: string): boolean {
  return new RegExp(`["']${module}(/\\w+)?["']`).test(file.text)
}
