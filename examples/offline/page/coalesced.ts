/** Runs `work` one at a time, once more if it was asked for meanwhile, and rests in step with its cost. */
export function coalesced(work: () => Promise<void>, onError: (error: unknown) => void): () => void {
  let waiting = false
  let queue: Promise<void> = Promise.resolve()
  return () => {
    if (waiting) return
    waiting = true
    queue = queue.then(async () => {
      waiting = false
      const start = performance.now()
      await work().catch(onError)
      const pauseMs = Math.min(2000, 50 + 10 * (performance.now() - start))
      await new Promise((resolve) => setTimeout(resolve, pauseMs))
    })
  }
}
