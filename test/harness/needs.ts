// The two ways to skip tests for want of a program. Each tells the skip reporter which one is missing.
import { type TestOptions, TestRunner } from 'vitest'
import { describeMissing, findProgram, type ProgramName } from './programs.ts'

declare module 'vitest' {
  interface TaskMeta {
    missing?: string
  }
}

/** Options for `describe` or `it` that skip it, with its hooks, unless all these programs are there. */
export function needs(...names: ProgramName[]): TestOptions {
  const missing = describeMissing(names)
  return missing ? { skip: true, meta: { missing } } : {}
}

/** The path of a program, for a helper that a test calls. Without the program, that test ends as skipped. */
export function need(name: ProgramName): string {
  const path = findProgram(name)
  if (path) return path
  const missing = describeMissing([name])!
  const test = TestRunner.getCurrentTest()
  if (!test) throw new Error(`Found ${missing}. Give this suite the options needs('${name}').`)
  test.meta.missing = missing
  return test.context.skip()
}
