import type { PluginOptions } from 'claude-code'
import { Daemon, NOT_ANSWERING } from './daemon'
import { type Host, messageOf, within } from './host'
import type { Event, EventKind, Verdict } from './wire'

/** How long an edit or a prompt waits for the daemon. */
const PATIENCE_MS = 1200

/** A start may launch the daemon, and an answer or a note may go to the server. */
const LONGER_MS: Partial<Record<EventKind, number>> = { start: 3000, answer: 7000, note: 5000 }

/** One Claude Code as the daemon knows it. Its events arrive in order, and none of them can fail the host. */
export class Session {
  readonly daemon: Daemon
  readonly options: Record<string, string>
  /** brainmod's id for the session, once the daemon has answered. */
  id = ''
  /** Why edits are not being checked; empty while they are. */
  trouble = ''
  ended = false
  /** Whether the host draws the band. An IDE panel does not. */
  hasBand = false
  /** What the model was told of each call that the daemon refused. */
  readonly refusals = new Map<string, string>()

  private hostId = ''
  private context: string[] = []
  private queue: Promise<unknown> = Promise.resolve()

  constructor(
    readonly host: Host,
    options: PluginOptions,
    readonly headless: boolean,
  ) {
    this.daemon = new Daemon(host)
    this.options = Object.fromEntries(Object.entries(options).map(([name, value]) => [name, String(value)]))
  }

  /** Sends an event after those before it. The verdict is undefined if the daemon failed or was too slow. */
  send(event: Event): Promise<Verdict | undefined> {
    const delivered = this.queue.then(() => this.deliver(event))
    const verdict = within(this.host, LONGER_MS[event.kind] ?? PATIENCE_MS, delivered).catch((error) => {
      this.report(messageOf(error))
      return undefined
    })
    this.queue = verdict
    return verdict
  }

  /** Sends an event that the person's work waits for, and says so if the work goes on unchecked. */
  async check(event: Event): Promise<Verdict | undefined> {
    const verdict = await this.send(event)
    if (!verdict && !this.trouble) this.report(NOT_ANSWERING)
    return verdict
  }

  /** Waits for the events sent so far. */
  settled(): Promise<unknown> {
    return this.queue
  }

  /** Hands over what the daemon has for the model, including what came too late for its own event. */
  takeContext(): string[] {
    return this.context.splice(0)
  }

  /** Records why the session is unprotected or, with '', that it no longer is. One outage gives one notice. */
  report(trouble: string): void {
    if (trouble === this.trouble || this.ended) return
    if (!this.trouble) this.host.say(this.warning(trouble))
    this.trouble = trouble
    this.host.redraw()
  }

  warning(trouble = this.trouble): string {
    return `Edits are not being checked: ${trouble.replace(/\.$/, '')}.`
  }

  private async deliver(event: Event): Promise<Verdict> {
    // /clear and /resume change the host's id, and no event tells the new one.
    const hostId = await this.host.id()
    if (this.hostId && this.hostId !== hostId) await this.post({ kind: 'switch' }, hostId)
    return event.kind === 'switch' ? {} : this.post(event, hostId)
  }

  private async post(event: Event, hostId: string): Promise<Verdict> {
    const { headless, options } = this
    const dir = event.dir ?? (await this.host.dir())
    const verdict = await this.daemon.event({
      ...event,
      agent: 'claude',
      mod: true,
      host: hostId,
      dir,
      headless,
      no_band: !this.hasBand,
      options,
    })
    this.hostId = hostId
    this.id = verdict.session ?? this.id
    this.report('')
    if (event.kind !== 'note') this.context.push(...(verdict.context ?? []))
    for (const notice of verdict.notices ?? []) this.host.say(notice)
    return verdict
  }
}
