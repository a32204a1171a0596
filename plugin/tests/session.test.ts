import { type Engine, expect, test } from 'claude-code/testing'
import { EDIT, TYPED, world } from './world'

const mountBand = ($: Engine) =>
  $.ui.mount({
    plugin: 'brainmod',
    surface: 'terminal',
    component: 'AbovePrompt',
    props: {
      hasSurvey: false,
      isCollapsed: false,
      isWorking: false,
      maxRows: 20,
      bodyColumns: 75,
      scroll: { offset: 0, bodyRows: 20 },
      view: {},
    },
  })

test('a hung daemon lets edits through after 1.2 s, with one notice', async ($, on) => {
  const w = world(on)
  await w.start($)
  w.verdict = () => w.never
  for (const ran of [[], ['Write']]) {
    const edit = $.tool.call(EDIT)
    await w.clock.advance(1199)
    expect(w.ran).toEqual(ran)
    await w.clock.advance(1)
    await edit
  }

  expect(w.ran).toEqual(['Write', 'Write'])
  expect(w.said).toEqual(['Edits are not being checked: the daemon is not answering.'])
  expect(await (await mountBand($)).find({ text: 'unprotected' })).toBeDefined()
})

test('with no binary, the person is told how to get one and work goes on', async ($, on) => {
  const w = world(on)
  w.isInstalled = false
  await w.start($)
  await $.tool.call(EDIT)

  expect(w.ran).toEqual(['Write'])
  expect(w.said).toEqual([expect.stringContaining('go install')])
})

test('a failed request starts the recorded binary’s daemon again, unnoticed', async ($, on) => {
  const w = world(on)
  w.binaryPath = '/opt/my tools/brainmod\n'
  await w.start($)
  w.verdict = () => (w.launches.length < 2 ? Promise.reject(new Error('ECONNREFUSED')) : { deny: 'file busy' })

  expect(await $.tool.call(EDIT)).toMatchObject({ deny: 'file busy' })
  expect(w.launches[1]).toEqual(['/opt/my tools/brainmod', 'daemon', 'start', '--json'])
  expect(w.said).toEqual([])
})

test('context that comes too late for one prompt goes with the next', async ($, on) => {
  const w = world(on)
  await w.start($)
  w.verdict = () => w.clock.sleep(2000).then(() => ({ context: ['a message'] }))
  const first = $.prompt.submit(TYPED)
  await w.clock.advance(2000)
  expect((await first).context ?? []).toEqual([])

  w.verdict = () => ({})
  expect((await $.prompt.submit(TYPED)).context).toEqual(['a message'])
})

test('a prompt that the person did not write gets no message', async ($, on) => {
  const w = world(on)
  await w.start($)
  await $.prompt.submit({ ...TYPED, origin: { kind: 'task-notification' } })

  expect(w.kinds()).toEqual(['start'])
})

test('/clear goes on as the same session under the new id', async ($, on) => {
  const w = world(on)
  await w.start($)
  await $.session.end({ reason: 'clear', sessionId: 'host-1', resume: { id: 'host-1' } })
  w.hostId = 'host-2'
  await $.prompt.submit(TYPED)

  expect(w.events.slice(1)).toMatchObject([
    { kind: 'switch', host: 'host-2' },
    { kind: 'prompt', host: 'host-2' },
  ])
})

for (const [tools, headless] of [
  [['AskUserQuestion'], false],
  [[], true],
] as const) {
  test(`without a terminal, headless is ${headless} given the tools [${tools}]`, async ($, on) => {
    const w = world(on)
    w.tools = [...tools]
    await w.start($, false)

    expect(w.events[0]).toMatchObject({ kind: 'start', headless })
  })
}

test('a daemon that forgot the session is told of it again, and its view is drawn', async ($, on) => {
  const w = world(on)
  w.views = [null, { version: '1', band: [[{ text: 'ana · idle' }]], pane: null, notices: ['a.ts is free'] }]
  await w.start($)
  await w.clock.advance(100)

  expect(w.kinds()).toEqual(['start', 'start'])
  expect(w.said).toEqual(['a.ts is free'])
  expect(await (await mountBand($)).find({ text: 'ana · idle' })).toBeDefined()
})
