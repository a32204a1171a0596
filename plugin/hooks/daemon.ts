import { type Host, messageOf } from './host'
import type { Verdict, View } from './wire'

const START_LIMIT_MS = 15_000

export const NOT_ANSWERING = 'the daemon is not answering'

const NO_BINARY =
  'the brainmod program is not installed. Run `go install ./cmd/brainmod` in a clone of brainmod, or get it from the home page of your team’s server'

type Address = { socket: string; pid: number; server?: string }

/** Finds the binary, starts the daemon and speaks to its socket. */
export class Daemon {
  private address: Promise<Address> | undefined

  constructor(private readonly host: Host) {}

  /** The binary that `brainmod setup` recorded, else the one on the PATH. */
  async binary(): Promise<string> {
    const recorded = await this.host.read(`${this.host.root}/binary-path`).catch(() => '')
    return recorded.trim() || 'brainmod'
  }

  async event(event: object): Promise<Verdict> {
    const response = await this.request(({ socket, pid, server }) =>
      this.host.fetch('http://localhost/event', {
        method: 'POST',
        socketPath: socket,
        headers: { 'Content-Type': 'application/json' },
        body: JSON.stringify({ ...event, pid, server }),
      }),
    )
    return decode(response)
  }

  /** Waits for a view other than `since`. It is undefined when the daemon does not know the session. */
  async view(session: string, columns: number, pane: boolean, since: string): Promise<View | undefined> {
    const url = `http://localhost/view?session=${session}&columns=${columns}&pane=${pane}&since=${encodeURIComponent(since)}`
    const response = await this.request(({ socket }) => this.host.fetch(url, { socketPath: socket }))
    return response.status === 404 ? undefined : decode(response)
  }

  /** A daemon exits when idle or replaced, so a failed request starts one and tries once more. */
  private async request<T>(send: (address: Address) => Promise<T>): Promise<T> {
    const known = this.start()
    const address = await known
    try {
      return await send(address)
    } catch {
      if (this.address === known) this.address = undefined
      return send(await this.start()).catch((error) => {
        throw new Error(fetchFailure(error))
      })
    }
  }

  private start(): Promise<Address> {
    this.address ??= this.launch().catch((error) => {
      this.address = undefined
      throw error
    })
    return this.address
  }

  private async launch(): Promise<Address> {
    const argv = [await this.binary(), 'daemon', 'start', '--json']
    const { exitCode, stdout, stderr } = await this.host.run(argv, { timeoutMs: START_LIMIT_MS }).catch((error) => {
      throw new Error(launchFailure(error))
    })
    if (exitCode !== 0) throw new Error(stderr.trim() || 'the daemon did not start')
    return JSON.parse(stdout)
  }
}

/** A refusal by Claude Code or its policy is worth passing on. A socket's error is not. */
function fetchFailure(error: unknown): string {
  const message = messageOf(error)
  return /refused:|denied|policy/.test(message) ? `Claude Code blocks the mod’s requests (${message})` : NOT_ANSWERING
}

export function launchFailure(error: unknown): string {
  const message = messageOf(error)
  return /ENOENT|not found/i.test(message) ? NO_BINARY : message
}

function decode<T>(response: { ok: boolean; status: number; text: string }): T {
  const body = JSON.parse(response.text)
  if (!response.ok) throw new Error(body.detail ?? `the daemon answered ${response.status}`)
  return body
}
