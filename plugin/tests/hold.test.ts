import { expect, test } from 'claude-code/testing'
import { EDIT, world } from './world'

const question = { header: 'File busy', text: 'Edit it anyway?', options: ['Wait', 'Go anyway'] }

test('a free file is edited, and the daemon gets its path but not its content', async ($, on) => {
  const w = world(on)
  await w.start($)
  await $.tool.call(EDIT)

  expect(w.ran).toEqual(['Write'])
  expect(w.kinds()).toEqual(['start', 'tool', 'done'])
  expect(w.events[1]).toMatchObject({ paths: ['/repo/a.ts'], mod: true, host: 'host-1', dir: '/repo', pid: 42 })
  expect(w.events[1]).toMatchObject({ server: 'https://brain.example', options: { holdWindowMinutes: '10' } })
  expect(JSON.stringify(w.events)).not.toContain('private content')
})

test('questions are asked until the daemon has none', async ($, on) => {
  const w = world(on)
  w.answers = ['Message them', 'nearly done?', 'Wait']
  w.verdict = ({ kind, answer }) => {
    if (answer === 'Wait') return { deny: 'file busy' }
    return kind === 'start' ? {} : { question }
  }
  await w.start($)

  expect(await $.tool.call(EDIT)).toMatchObject({ deny: 'file busy' })
  expect(w.events.slice(2).map((event) => event.answer)).toEqual(['Message them', 'nearly done?', 'Wait'])
  expect(w.ran).toEqual([])
})

for (const [refusal, unanswered] of [
  ["The user doesn't want to proceed", 'dismissed'],
  ["Claude Code is running in don't ask mode", 'nobody'],
]) {
  test(`an unanswered question is reported as ${unanswered}`, async ($, on) => {
    const w = world(on)
    w.answers = [new Error(refusal)]
    w.verdict = ({ kind }) => (kind === 'tool' ? { question } : {})
    await w.start($)
    await $.tool.call(EDIT)

    expect(w.events[2]).toMatchObject({ kind: 'answer', unanswered })
  })
}

test('an answer that the daemon never got does not let the edit through', async ($, on) => {
  const w = world(on)
  w.answers = ['Wait']
  w.verdict = ({ kind }) => (kind === 'answer' ? Promise.reject(new Error('ECONNREFUSED')) : { question })
  await w.start($)

  expect((await $.tool.call(EDIT)).deny).toContain('lost the answer')
  expect(w.ran).toEqual([])
})

test('an edit that the person refuses afterwards is reported as failed', async ($, on) => {
  const w = world(on)
  w.isEditRefused = true
  await w.start($)
  await $.tool.call(EDIT)
  await w.clock.settle()

  expect(w.events[2]).toMatchObject({ kind: 'done', failed: true, paths: ['/repo/a.ts'] })
})

test('what the daemon says after an edit reaches the model with the result', async ($, on) => {
  const w = world(on)
  w.verdict = ({ kind }) => (kind === 'done' ? { context: ['the brain has a problem'] } : {})
  await w.start($)

  expect((await $.tool.call(EDIT)).context).toEqual(['the brain has a problem'])
})

test('a read does not wait for the daemon, and its events keep their order', async ($, on) => {
  const w = world(on)
  w.verdict = ({ kind }) => (kind === 'tool' ? w.clock.sleep(500).then(() => ({})) : {})
  await w.start($)
  await $.tool.call({ tool: 'Read', file_path: '/repo/a.ts' })
  await w.clock.settle()
  expect(w.ran).toEqual(['Read'])
  expect(w.kinds()).toEqual(['start', 'tool'])

  await w.clock.advance(500)
  expect(w.events[2]).toMatchObject({ kind: 'done', reads: ['/repo/a.ts'] })
})

test('a note’s result is the daemon’s, and the person is shown it', async ($, on) => {
  const w = world(on)
  w.verdict = ({ note }) => {
    if (note?.text === 'a password') return { deny: 'that is a secret' }
    return note ? { context: ['Saved.'], notices: ['Claude saved a note'] } : {}
  }
  await w.start($)

  expect(await $.tool.call({ tool: 'mcp__brainmod__note', text: 'a trap' })).toMatchObject({ result: 'Saved.' })
  expect(await $.tool.call({ tool: 'mcp__brainmod__note', text: 'a password' })).toMatchObject({
    deny: 'that is a secret',
  })
  expect(w.said).toEqual(['Claude saved a note'])
})
