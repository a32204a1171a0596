import type { On } from 'claude-code'
import { expect, test } from 'claude-code/testing'
import { world } from './world'

const JOIN = {
  command: 'team',
  args: 'join  "https://brain.example/join/abc"',
  origin: { kind: 'composer' },
  presentation: { isFullscreen: false, columns: 80 },
} as const

/** A binary that prints a code in two pieces, waits, prints once more and fails. */
function binary(on: On, wait: () => unknown) {
  const runs: (readonly string[])[] = []
  on('process.spawn', async function* (_, e) {
    runs.push(e.argv)
    yield { stream: 'stdout', text: 'Code: AB' }
    yield { stream: 'stdout', text: 'CD\n' }
    await wait()
    yield { stream: 'stderr', text: 'It expired.' }
    return { value: { code: 3, signal: null } }
  })
  return runs
}

test('a command gets its arguments as typed, and its output is for the person only', async ($, on) => {
  const w = world(on)
  const runs = binary(on, () => {})
  await w.start($)

  expect(await $.command.run(JOIN)).toMatchObject({
    text: 'Code: ABCD\nIt expired.',
    isTextDisplayOnly: true,
    exitCode: 3,
  })
  expect(runs[0]?.slice(0, 4)).toEqual(['brainmod', 'slash', '--session', 'session-1'])
  expect(runs[0]?.slice(-3)).toEqual(['--', 'team', JOIN.args])
})

test('a command that waits shows its first lines and gives the prompt back', async ($, on) => {
  const w = world(on)
  binary(on, () => w.clock.sleep(5000))
  await w.start($)
  const command = $.command.run(JOIN)
  await w.clock.advance(1000)
  expect((await command).text).toBe('Code: ABCD')

  await w.clock.advance(4000)
  expect(w.said).toEqual(['It expired.'])
})

test('an older host, whose model would read a command’s text, gets none', async ($, on) => {
  const w = world(on)
  w.version = '2.1.287'
  binary(on, () => {})
  await w.start($)

  expect((await $.command.run(JOIN)).text).toBeUndefined()
  expect(w.said).toEqual(['Code: ABCD', 'It expired.'])
})
