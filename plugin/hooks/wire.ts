// What the mod and the daemon say to each other. internal/wire/event.go defines it.

export type EventKind =
  | 'start'
  | 'prompt'
  | 'turn'
  | 'tool'
  | 'answer'
  | 'asking'
  | 'running'
  | 'done'
  | 'idle'
  | 'compact'
  | 'switch'
  | 'note'
  | 'end'

export type ToolUse = {
  tool?: string
  call?: string
  paths?: string[]
  reads?: string[]
  command?: string
  opaque?: boolean
}

export type Answer = { answer: string } | { unanswered: 'dismissed' | 'nobody' }

/** The part of an event that differs from one to the next. */
export type Event = ToolUse & {
  kind: EventKind
  dir?: string
  prompt?: string
  failed?: boolean
  answer?: string
  unanswered?: string
  note?: { text: unknown; kind: unknown; area: unknown }
}

export type Question = { header: string; text: string; options: string[] }

export type Verdict = {
  session?: string
  deny?: string
  question?: Question
  context?: string[]
  notices?: string[]
}

export type Tone = 'dim' | 'strong' | 'good' | 'warn' | 'bad'

export type Line = { text: string; tone?: Tone }[] | null

export type View = { version: string; band: Line[] | null; pane: Line[] | null; notices?: string[] }
