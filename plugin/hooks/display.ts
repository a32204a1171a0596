import { messageOf } from './host'
import type { Session } from './session'
import type { Line, View } from './wire'

const PAUSE_MS = 2000

/** Dragging a window's edge gives many widths in a row. */
const SETTLE_MS = 50

/** Keeps the daemon's latest view of a session, for the band and the pane to draw. */
export class Display {
  private view: View | undefined
  private columns = 75
  private isPaneOpen = false
  /** Counts polling loops. A request cannot be cancelled, so an older loop ends when its request does. */
  private generation = 0

  constructor(private readonly session: Session) {}

  band(columns: number): Line[] {
    if (!this.isPaneOpen) this.resize(columns)
    if (this.session.trouble) return [this.troubleLine()]
    return this.view?.band ?? []
  }

  pane(columns: number): Line[] {
    this.showPane(true)
    this.resize(columns)
    if (this.session.trouble) return [this.troubleLine()]
    return this.view?.pane ?? [[{ text: 'Loading…', tone: 'dim' }]]
  }

  showPane(isOpen: boolean): void {
    if (isOpen === this.isPaneOpen) return
    this.isPaneOpen = isOpen
    this.watch()
  }

  /** Starts polling afresh. */
  watch(afterMs = SETTLE_MS): void {
    const generation = ++this.generation
    const isCurrent = () => generation === this.generation && !this.session.ended
    this.session.host.after(afterMs, () => {
      this.poll(isCurrent).catch((error) => {
        if (!isCurrent()) return
        this.session.report(messageOf(error))
        this.watch(PAUSE_MS)
      })
    })
  }

  private resize(columns: number): void {
    if (this.session.hasBand && columns === this.columns) return
    this.session.hasBand = true
    this.columns = columns
    this.watch()
  }

  private troubleLine(): Line {
    return [
      { text: 'brainmod · ', tone: 'dim' },
      { text: 'unprotected', tone: 'bad' },
      { text: ` · ${this.session.trouble}`, tone: 'dim' },
    ]
  }

  private async poll(isCurrent: () => boolean): Promise<void> {
    const { session } = this
    await session.settled()
    let since = ''
    let hasRestarted = false
    while (isCurrent()) {
      const view = await session.daemon.view(session.id, this.columns, this.isPaneOpen, since)
      for (const notice of view?.notices ?? []) session.host.say(notice)
      if (!isCurrent()) return
      if (view) {
        this.view = view
        since = view.version
        session.report('')
        session.host.redraw()
        // Under an SDK host, Claude Code does not exit while a request is open. Only notices matter there.
        if (!session.hasBand) return this.watch(PAUSE_MS)
      } else {
        if (hasRestarted) throw new Error(session.trouble || 'the daemon does not know this session')
        await session.send({ kind: 'start' })
      }
      hasRestarted = !view
    }
  }
}
