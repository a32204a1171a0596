import type { CommandRunResult, CommandSpec } from 'claude-code'
import { launchFailure } from './daemon'
import { within } from './host'
import type { Session } from './session'

export const COMMANDS: CommandSpec[] = [
  {
    name: 'brain',
    description: 'Your notes, sign-in and holds; alone, opens the pane',
    argumentHint: '[note|list|recall|promote|forget|login|logout|status|share-files|release|help]',
  },
  {
    name: 'team',
    description: 'Your teams, their live sessions, invites and messages',
    argumentHint: '[create|invite|join|leave|msg|inbox]',
  },
]

/** A command that takes longer, such as a sign-in, gives the prompt back and goes on. */
const FOREGROUND_MS = 1000

/** Runs /brain or /team through the binary. */
export async function slash(session: Session, command: string, args: string): Promise<CommandRunResult> {
  if (session.headless) {
    // `claude -p` prints only a command's result, and starts no turn after it.
    const output: string[] = []
    const exitCode = await stream(session, command, args, (lines) => output.push(lines))
    return { text: output.join('\n'), isTextDisplayOnly: true, exitCode }
  }
  const running = stream(session, command, args, session.host.say)
  return { exitCode: await within(session.host, FOREGROUND_MS, running) }
}

/** Shows whole lines as they come, and returns the exit code. */
async function stream(session: Session, command: string, args: string, show: (lines: string) => void): Promise<number> {
  const options = Object.entries(session.options).flatMap(([name, value]) => ['--option', `${name}=${value}`])
  const argv = [await session.daemon.binary(), 'slash', '--session', session.id, ...options, '--', command, args]
  let unfinished = ''
  try {
    const child = session.host.spawn({ argv })
    for await (const { text } of child) {
      const output = unfinished + text
      const end = output.lastIndexOf('\n')
      if (end > 0) show(output.slice(0, end))
      unfinished = output.slice(end + 1)
    }
    if (unfinished) show(unfinished)
    return (await child.result).code ?? 1
  } catch (error) {
    show(`/${command} did not run: ${launchFailure(error)}.`)
    return 1
  }
}
