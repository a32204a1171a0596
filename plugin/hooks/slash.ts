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

/** A command keeps the prompt until it prints, and a moment more. One that then waits, such as a sign-in, goes on behind. */
const SILENCE_MS = 5000
const MOMENT_MS = 500

/** The first release known to honour isTextDisplayOnly. An older one gives a command's text to the model. */
const PRIVATE_TEXT_SINCE = '2.1.328'

/** Runs /brain or /team through the binary, for the person's eyes only. */
export async function slash(session: Session, command: string, args: string): Promise<CommandRunResult> {
  const { host, headless } = session
  const isTextPrivate = (await host.version()).localeCompare(PRIVATE_TEXT_SINCE, 'en', { numeric: true }) >= 0
  const output: string[] = []
  // `claude -p` prints nothing but a command's text, and starts no turn after it.
  let isCollecting = isTextPrivate || headless
  let hasPrinted = () => {}
  const printed = new Promise<void>((resolve) => {
    hasPrinted = resolve
  })
  const running = stream(session, command, args, (lines) => {
    const unsigned = lines.replace(/^brainmod: /, '') // the host adds the plugin's name
    if (isCollecting) output.push(unsigned)
    else host.say(unsigned)
    hasPrinted()
  })
  await within(host, SILENCE_MS, Promise.race([printed, running]))
  const exitCode = await (headless ? running : within(host, MOMENT_MS, running))
  isCollecting = false
  return output.length ? { text: output.join('\n'), isTextDisplayOnly: true, exitCode } : { exitCode }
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
      if (end >= 0) show(output.slice(0, end))
      unfinished = output.slice(end + 1)
    }
    if (unfinished) show(unfinished)
    return (await child.result).code ?? 1
  } catch (error) {
    show(`/${command} did not run: ${launchFailure(error)}.`)
    return 1
  }
}
