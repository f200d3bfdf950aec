// A configuration is the project's code: it may print, exit, set variables or leave timers behind. So it runs in a
// process of its own, which is ended as soon as it has answered.
import { type ChildProcess, fork } from 'node:child_process'
import { refusal } from '../../terminal/refusal.js'
import type { ConfigLoad, LoadAnswer, LoadedConfig, LoadRequest, Question } from './loaded-config.js'

export const LOAD_TIMEOUT_MS = 60_000

/** Runs a configuration, and gives what `reader` makes of it. Throws with the file's own complaint. */
export async function runConfig(reader: URL, load: ConfigLoad): Promise<LoadedConfig> {
  const { project, path, environment, needsConnection } = load
  const request: LoadRequest = {
    ...{ reader: reader.href, root: project.root, path, needsConnection },
    ...{ fixed: environment.fixed, defaults: environment.variables },
  }
  const child = startProcess(request)
  try {
    return (await exchange(child, request)) as LoadedConfig
  } finally {
    child.kill('SIGKILL')
  }
}

export function startProcess({ root }: LoadRequest, timeoutMs: number = LOAD_TIMEOUT_MS): ChildProcess {
  return fork(new URL('./loading-process.js', import.meta.url), {
    cwd: root,
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
  })
}

/** Sends one message to a loading process, and gives its answer. */
export function exchange(child: ChildProcess, message: LoadRequest | Question): Promise<unknown> {
  child.removeAllListeners('close').removeAllListeners('error')
  return new Promise((resolve, reject) => {
    child.on('error', reject)
    child.on('close', (status) => {
      const outcome = !status ? 'It did not finish loading' : `It ended its process with status ${status}`
      reject(refusal(outcome))
    })
    child.once('message', (answer: LoadAnswer) => {
      if ('value' in answer) resolve(answer.value)
      else reject(refusal(answer.failure))
    })
    child.send(message)
  })
}
