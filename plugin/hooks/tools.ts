import type { ToolCallResult, ToolSpec } from 'claude-code'
import { NOT_ANSWERING } from './daemon'
import type { Session } from './session'
import type { Answer, Question, ToolUse } from './wire'

type Call = { tool: string; tool_use_id: string } & Record<string, unknown>

export const NOTE_TOOL: ToolSpec = {
  name: 'note',
  description:
    'Save a short note to the user’s personal brain, to be recalled in later sessions in this repo. ' +
    'Use it for something that took effort to learn and that the code does not show: a trap, the fix for an ' +
    'obscure failure, a decision and its reason. Do not save progress reports, secrets, or notes that you were given. ' +
    'The user sees every note.',
  inputSchema: {
    type: 'object',
    properties: {
      text: { type: 'string', maxLength: 500, description: 'One fact that makes sense on its own.' },
      kind: { enum: ['note', 'gotcha', 'fix', 'decision', 'convention', 'context', 'preference', 'runbook'] },
      area: {
        type: 'string',
        maxLength: 200,
        description: 'The file or folder that it is about, from the repo’s root.',
      },
    },
    required: ['text'],
  },
  isDeferred: false,
}

export async function saveNote(session: Session, dir: string, { text, kind, area }: Call): Promise<ToolCallResult> {
  const verdict = await session.send({ kind: 'note', dir, note: { text, kind, area } })
  if (!verdict) return { deny: `brainmod could not confirm the note: ${session.trouble || NOT_ANSWERING}` }
  return verdict.deny ? { deny: verdict.deny } : { result: (verdict.context ?? []).join('\n') }
}

/** Of a tool's input, only paths and commands go to the daemon. */
function describe(call: Call): ToolUse {
  const use = { tool: call.tool, call: call.tool_use_id }
  const path = call.file_path ?? call.notebook_path
  if (typeof path === 'string') {
    if (['Edit', 'Write', 'NotebookEdit'].includes(call.tool)) return { ...use, paths: [path] }
    if (call.tool === 'Read') return { ...use, reads: [path] }
  }
  if (typeof call.command === 'string' && ['Bash', 'Monitor', 'PowerShell'].includes(call.tool)) {
    return { ...use, command: call.command, opaque: call.tool === 'PowerShell' }
  }
  return use
}

type Ask = (question: Question) => Promise<Answer>

/** Asks the daemon's questions until it has none, and returns its refusal, if any. */
async function refusal(session: Session, use: ToolUse & { dir: string }, ask: Ask): Promise<string | undefined> {
  let verdict = await session.check({ ...use, kind: 'tool' })
  while (verdict?.question) {
    verdict = await session.check({ ...use, kind: 'answer', ...(await ask(verdict.question)) })
    // The answer may have been Wait, so it must not turn into a yes.
    if (!verdict) return 'brainmod asked the user about this call and lost the answer. Ask them whether to try again.'
  }
  return verdict?.deny
}

/** Runs a tool unless the daemon refuses it, and tells the daemon how it ended. */
export async function runTool(
  session: Session,
  dir: string,
  call: Call,
  ask: Ask,
  run: () => Promise<ToolCallResult>,
): Promise<ToolCallResult> {
  const use = { ...describe(call), dir }
  const canBeHeld = Boolean(use.paths ?? use.command)
  if (canBeHeld) {
    const deny = await refusal(session, use, ask)
    if (deny) {
      session.refusals.set(call.tool_use_id, deny)
      return { deny }
    }
  } else {
    void session.send({ ...use, kind: 'tool' })
  }

  const result = await run().catch((error) => {
    void session.send({ ...use, kind: 'done', failed: true })
    throw error
  })
  const done = session.send({ ...use, kind: 'done', failed: result.deny !== undefined || result.isError === true })
  if (!canBeHeld || result.deny !== undefined) return result
  if (!session.trouble) await done
  const context = session.takeContext()
  return context.length ? { ...result, context: [...(result.context ?? []), ...context] } : result
}
