// The mod forwards Claude Code's events to the daemon, draws what it is given and
// asks the daemon's questions. It decides nothing.

import type { EngineInterface, Register } from 'claude-code'
import { Display } from './display'
import { drawLines, drawResult } from './draw'
import { type Host, messageOf } from './host'
import { Session } from './session'
import { COMMANDS, slash } from './slash'
import { NOTE_TOOL, runTool, saveNote } from './tools'
import type { Answer, Question } from './wire'

const PANE = 'brain'
const OURS = /^(brain|team)$/

/** The origins of a prompt that the person wrote. */
const PERSON = ['composer', 'bridge', 'sdk']

function hostOf($: EngineInterface): Host {
  return {
    root: $.plugin.root,
    read: (path) => $.fs.read(path),
    run: (argv, init) => $.process.run(argv, init),
    spawn: (request) => $.process.spawn(request),
    fetch: (url, init) => $.http.fetch(url, init),
    after: (ms, then) => $.clock.after(ms, then),
    version: async () => (await $.session.version()).version,
    id: () => $.session.id(),
    dir: () => $.session.cwd(),
    say: (text) => {
      for (const line of text.split('\n')) if (line.trim()) $.ui.log(line) // a row holds one line
    },
    redraw: () => $.ui.invalidate('ui.render'),
  }
}

/** An SDK host is not interactive either, but it offers the tool that shows a dialog. */
async function canAsk($: EngineInterface): Promise<boolean> {
  return (await $.tool.list()).some((tool) => tool.name === 'AskUserQuestion')
}

async function ask($: EngineInterface, { text, header, options }: Question): Promise<Answer> {
  try {
    return { answer: await $.ui.ask(text, { header, options }) }
  } catch (error) {
    return { unanswered: /no tool named|don't ask mode/.test(messageOf(error)) ? 'nobody' : 'dismissed' }
  }
}

export const register: Register = (on, options) => {
  let session: Session | undefined
  let display: Display | undefined
  let setAside = ''
  let asked = ''

  on('session.start', async ($, e, next) => {
    session = new Session(hostOf($), options, !e.isInteractive && !(await canAsk($)))
    session.hasBand = e.isInteractive
    if (!session.headless) display = new Display(session)
    await Promise.all([
      session.send({ kind: 'start' }).then(() => display?.watch(0)),
      $.tool.register(NOTE_TOOL),
      ...COMMANDS.map((command) => $.command.register(command)),
    ])
    return next(e)
  })

  on('session.end', async ($, e, next) => {
    if (e.reason === 'clear' || e.reason === 'resume') {
      $.clock.after(200, () => session?.send({ kind: 'switch' }))
    } else if (session) {
      session.ended = true
      await session.send({ kind: 'end' })
    }
    return next(e)
  })

  on('session.compact', async (_, e, next) => {
    const result = await next(e)
    if (e.trigger !== 'precompute' && !e.agentId && !result.skip) void session?.send({ kind: 'compact' })
    return result
  })

  on('prompt.submit', async (_, e, next) => {
    if (!session || !PERSON.includes(e.origin.kind)) return next(e)
    await session.check({ kind: 'prompt', prompt: e.text })
    return next({ ...e, context: [...(e.context ?? []), ...session.takeContext()] })
  })

  on('turn.start', (_, e, next) => {
    if (!e.agentId) void session?.send({ kind: 'turn' })
    return next(e)
  })

  on('turn.complete', (_, e, next) => {
    if (!e.agentId) void session?.send({ kind: 'idle' })
    return next(e)
  })

  on('tool.call', async ($, e, next) => {
    if (!session || next.origin.plugin === $.plugin.name) return next(e)
    asked = ''
    const dir = await $.session.cwd() // a subagent may have its own
    if (e.tool === `mcp__${$.plugin.name}__${NOTE_TOOL.name}`) return saveNote(session, dir, e)
    return runTool(
      session,
      dir,
      e,
      (question) => ask($, question),
      () => next(e),
    )
  })

  // tool.check would say "ask" of every command that auto mode then approves by itself.
  on('classic.PermissionRequest', (_, e, next) => {
    asked = e.tool_name
    void session?.send({ kind: 'asking', tool: asked })
    return next(e)
  })

  // No event marks the end of a permission prompt, but a command that runs for long shows its progress.
  on('ui.render', { component: 'ToolProgress' }, (_, e, next) => {
    if (asked) void session?.send({ kind: 'running', tool: asked })
    asked = ''
    return next(e)
  })

  // The model reads a command's arguments, which may be an invite link. So they are set aside
  // here, and the next hook answers a command that has none.
  on('command.run', { command: OURS }, (_, e, next) => {
    setAside = e.args
    return next({ ...e, args: '' })
  })

  on('command.run', { command: OURS }, async ($, e, next) => {
    const args = setAside
    if (!session) return next(e)
    if (e.command === 'brain' && !args.trim() && session.hasBand) {
      await $.ui.open({ id: PANE, title: 'Brain', closeOnEscape: true })
      return {}
    }
    return slash(session, e.command, args)
  })

  // The host would draw the output as Markdown, and it holds tables and other people's text.
  on('ui.render', { component: 'CommandOutput', props: { command: OURS } }, ($, e) =>
    drawResult($.ui.resolve(e), e.props.text.replace(/^brainmod: /, '')),
  )

  // Past its first line, a refusal is advice for the model.
  on('ui.render', { component: 'ToolResult', props: { isErrored: true } }, ($, e, next) => {
    const refusal = session?.refusals.get(e.props.tool_use_id)
    if (!refusal || e.props.isExpanded) return next(e)
    return drawResult($.ui.resolve(e), refusal.split('\n')[0] ?? '', 'warn')
  })

  on('ui.close', { id: PANE }, (_, e, next) => {
    display?.showPane(false)
    return next(e)
  })

  on('ui.render', { component: 'AbovePrompt' }, ($, e, next) => {
    const lines = display?.band(e.props.bodyColumns) ?? []
    return lines.length && !e.props.hasSurvey ? drawLines($.ui.resolve(e), lines) : next(e)
  })

  on('ui.render', { component: 'Pane', requestId: PANE }, ($, e) =>
    drawLines($.ui.resolve(e), display?.pane(e.props.bodyColumns) ?? []),
  )
}
