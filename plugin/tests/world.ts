import type { On } from 'claude-code'
import { type Engine, mock } from 'claude-code/testing'
import type { Event, Verdict, View } from '../hooks/wire'

type Sent = Event & Record<string, unknown>

/** Plays Claude Code and the daemon beneath the mod, and records what the mod does to them. */
export function world(on: On) {
  const never = new Promise<never>(() => {})
  const w = {
    clock: mock.clock(on),
    never,
    hostId: 'host-1',
    version: '2.1.328',
    binaryPath: '',
    isInstalled: true,
    tools: ['AskUserQuestion'],
    verdict: (_: Sent): Verdict | Promise<Verdict> => ({}),
    /** Each poll takes the next view; null is a 404. With none left, the poll waits. */
    views: [] as (View | null)[],
    /** Each dialog takes the next answer, or is refused with the next error. */
    answers: [] as (string | Error)[],
    isEditRefused: false,

    events: [] as Sent[],
    launches: [] as (readonly string[])[],
    said: [] as string[],
    ran: [] as string[],
    kinds: () => w.events.map((event) => event.kind),
    start: ($: Engine, isInteractive = true) => $.session.start({ cwd: '/repo', surface: null, isInteractive }),
  }
  const respond = (status: number, body: unknown) => ({
    value: { status, ok: status === 200, headers: {}, text: JSON.stringify(body) },
  })

  on('session.start', (_, e) => ({ cwd: e.cwd }))
  on('session.end', (_, e) => ({ sessionId: e.sessionId }))
  on('session.id', () => ({ value: w.hostId }))
  on('session.cwd', () => ({ value: '/repo' }))
  on('session.version', () => ({ value: { version: w.version } }))
  on('prompt.submit', (_, e) => ({ text: e.text, context: e.context }))
  on('tool.list', () => ({ value: w.tools.map((name) => ({ name, description: '', mcp: false })) }))
  on('tool.register', () => ({ value: { tool: 'mcp__brainmod__note' } }))
  on('command.register', (_, e) => ({ value: { command: e.name } }))
  on('fs.read', () => (w.binaryPath ? { value: w.binaryPath } : { deny: 'ENOENT' }))
  on('ui.log', (_, e) => {
    w.said.push(e.text)
    return { value: undefined }
  })
  on('process.run', (_, e) => {
    w.launches.push(e.argv)
    if (!w.isInstalled) return { deny: 'ENOENT' }
    const stdout = JSON.stringify({ socket: '/run/brainmod.sock', pid: 42, server: 'https://brain.example' })
    return { value: { exitCode: 0, stdout, stderr: '', isStdoutTruncated: false, isStderrTruncated: false } }
  })
  on('http.fetch', async (_, e) => {
    if (e.url.includes('/view')) {
      const view = w.views.length ? w.views.shift() : await never
      return respond(view ? 200 : 404, view)
    }
    const event = JSON.parse(String(e.init?.body))
    w.events.push(event)
    try {
      return respond(200, { session: 'session-1', ...(await w.verdict(event)) })
    } catch (error) {
      return { deny: String(error) }
    }
  })
  on('tool.call', (_, e) => {
    if (e.tool === 'AskUserQuestion') {
      const answer = w.answers.shift() ?? new Error('unexpected question')
      if (answer instanceof Error) return { deny: answer.message }
      return { result: { questions: e.questions, answers: { [e.questions[0]?.question ?? '']: answer } } }
    }
    if (w.isEditRefused) return { deny: 'the person said no' }
    w.ran.push(e.tool)
    return { result: 'ok' }
  })
  return w
}

export const EDIT = { tool: 'Write', file_path: '/repo/a.ts', content: 'private content' } as const

export const TYPED = { text: 'fix it', wait: false, origin: { kind: 'composer' } } as const
