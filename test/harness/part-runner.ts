import { type RunnerTask, type RunnerTestFile, type RunnerTestSuite, TestRunner } from 'vitest'
import { quickTitles, sampledTitles } from './quick-run.ts'
import { isSample } from './selection.ts'

/**
 * Runs the part of the matrix that KEYWRIGHT_TEST_PART names. The other part's tests are taken out and not
 * skipped, since a skip means that something is missing.
 */
export default class PartRunner extends TestRunner {
  declare onCollected: (files: RunnerTestFile[]) => unknown
  readonly #passWithNoTests = this.config.passWithNoTests
  #wrapped = false
  #removed: RunnerTask[] = []

  /** Vitest reports the tests before it calls a runner's own `onCollected`, so this wraps the reporting. */
  onBeforeCollect(): void {
    if (this.#wrapped) return
    this.#wrapped = true
    const report = this.onCollected
    this.onCollected = (files) => {
      for (const file of files) this.#keepPart(file)
      return report(files)
    }
  }

  /** Vitest calls a snapshot obsolete unless its test ran or was skipped. */
  override onAfterRunSuite(suite: RunnerTestSuite): Promise<void> {
    if (suite !== suite.file) return super.onAfterRunSuite(suite)
    const skipped = this.#removed.map((test): RunnerTask => ({ ...test, mode: 'skip' }))
    return super.onAfterRunSuite({ ...suite, tasks: [...suite.tasks, ...skipped] })
  }

  override onAfterRunFiles(): void {
    super.onAfterRunFiles()
    this.config.passWithNoTests = this.#passWithNoTests
  }

  #keepPart(file: RunnerTestFile): void {
    // Skipped tests stay, so that the run reports them.
    const tests = testsOf(file).filter(({ mode }) => mode === 'run')
    const titles = tests.map(titleOf)
    const quick = quickTitles(file.name, titles)
    const wanted = isSample ? sampledTitles(file.name, titles) : new Set(titles)
    const isQuickRun = process.env.KEYWRIGHT_TEST_PART === 'quick'
    const isKept = (title: string): boolean => wanted.has(title) && quick.has(title) === isQuickRun
    this.#removed = tests.filter((test) => !isKept(titleOf(test)))
    remove(file, new Set(this.#removed))
    if (tests.length > 0 && file.tasks.length === 0) this.#allowEmpty(file)
  }

  #allowEmpty(file: RunnerTestFile): void {
    this.config.passWithNoTests = true
    const hooks = TestRunner.getSuiteHooks(file)
    hooks.beforeAll = []
    hooks.afterAll = []
  }
}

const titleOf = (test: RunnerTask): string => test.fullTestName ?? test.name

function testsOf(task: RunnerTask): RunnerTask[] {
  return task.type === 'test' ? [task] : task.tasks.flatMap(testsOf)
}

/** Takes the tests out, and with them each suite that they leave empty, so that its hooks do not run. */
function remove(suite: RunnerTestSuite, tests: ReadonlySet<RunnerTask>): void {
  suite.tasks = suite.tasks.filter((task) => {
    if (task.type === 'test') return !tests.has(task)
    if (task.tasks.length === 0) return true
    remove(task, tests)
    return task.tasks.length > 0
  })
}
