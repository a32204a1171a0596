import type { EngineInterface as Engine } from 'claude-code'

/** Claude Code's `$` may not be stored or cross an import, so the other modules get these closures. */
export type Host = {
  root: string
  read: (path: string) => Promise<string>
  run: Engine['process']['run']
  spawn: Engine['process']['spawn']
  fetch: Engine['http']['fetch']
  after: Engine['clock']['after']
  version: () => Promise<string>
  id: () => Promise<string>
  dir: () => Promise<string>
  /** Shows text to the person. The model never reads it. */
  say: (text: string) => void
  redraw: () => void
}

/** Waits for work, but gives undefined once ms have passed. The work goes on. */
export function within<T>(host: Host, ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = host.after(ms, () => resolve(undefined))
    work.then(resolve, reject).finally(() => timer.cancel())
  })
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
