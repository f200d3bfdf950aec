// Some of what a configuration holds is code, such as a naming strategy, which cannot leave its process. The planner
// needs that code's answers at once, so this thread waits while another one (asking-thread.ts) fetches them.
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads'
import { redact } from '../../terminal/redact.js'
import { refusal } from '../../terminal/refusal.js'
import type { AskingThreadData, LoadAnswer, LoadedConfig, LoadRequest, Question } from './loaded-config.js'
import { LOAD_TIMEOUT_MS } from './run-config.js'

/** Gives a function that puts a question to the configuration's reader. The first question loads the file again. */
export function askerOf({ request, path }: LoadedConfig): (question: Question) => unknown {
  const answered = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT))
  let port: MessagePort | undefined
  return (question) => {
    port ??= startThread(request as LoadRequest, answered)
    Atomics.store(answered, 0, 0)
    port.postMessage(question)
    Atomics.wait(answered, 0, 0, LOAD_TIMEOUT_MS)
    const answer: LoadAnswer = receiveMessageOnPort(port)?.message ?? { failure: 'It gave no answer' }
    if ('value' in answer) return answer.value
    throw refusal(`${path} failed in ${question.method}(): ${redact(answer.failure)}. Correct it.`)
  }
}

function startThread(request: LoadRequest, answered: Int32Array): MessagePort {
  const { port1, port2 } = new MessageChannel()
  const workerData: AskingThreadData = { request, port: port2, answered }
  const options = { workerData, transferList: [port2], execArgv: [] }
  new Worker(new URL('./asking-thread.js', import.meta.url), options).unref()
  return port1
}
