// Passes the questions of ask-config.ts to a loading process, which it keeps for as long as they keep coming.
import type { ChildProcess } from 'node:child_process'
import { workerData } from 'node:worker_threads'
import type { AskingThreadData, LoadAnswer, Question } from './loaded-config.js'
import { exchange, startProcess } from './run-config.js'

const IDLE_MS = 5_000

const { request, port, answered } = workerData as AskingThreadData
let child: ChildProcess | undefined
let idleTimer: NodeJS.Timeout | undefined

port.on('message', async (question: Question) => {
  clearTimeout(idleTimer)
  port.postMessage(await answerTo(question))
  Atomics.store(answered, 0, 1)
  Atomics.notify(answered, 0)
  idleTimer = setTimeout(() => child?.kill('SIGKILL'), IDLE_MS)
})

async function answerTo(question: Question): Promise<LoadAnswer> {
  try {
    if (!child?.connected || child.killed) {
      child = startProcess(request)
      await exchange(child, request)
    }
    return { value: await exchange(child, question) }
  } catch (error) {
    return { failure: (error as Error).message }
  }
}
