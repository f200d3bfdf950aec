// A configuration is the project's code: it may print, exit, set variables or leave timers behind. So it runs in a
// process of its own, which is ended as soon as it has answered.
import { fork } from 'node:child_process'
import type { Project } from '../../project/project.js'
import type { Environment } from '../../project/variables.js'
import { refusal } from '../../terminal/refusal.js'
import type { LoadAnswer, LoadedConfig, LoadRequest } from './loaded-config.js'

const LOAD_TIMEOUT_MS = 60_000

/** Runs the file at `path`, and gives what `reader` makes of it. Throws with the file's own complaint. */
export function runConfig(
  project: Project,
  reader: URL,
  path: string,
  { variables, fixed }: Environment,
): Promise<LoadedConfig> {
  const request: LoadRequest = { reader: reader.href, path, fixed, defaults: variables }
  const child = fork(new URL('./loading-process.js', import.meta.url), {
    cwd: project.root,
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    timeout: LOAD_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  })
  return new Promise((resolve, reject) => {
    child.on('error', reject)
    child.on('close', (status) => {
      const outcome = !status ? 'It did not finish loading' : `It ended its process with status ${status}`
      reject(refusal(outcome))
    })
    child.on('message', (answer: LoadAnswer) => {
      child.kill('SIGKILL')
      if ('loaded' in answer) resolve(answer.loaded)
      else reject(refusal(answer.failure))
    })
    child.send(request)
  })
}
