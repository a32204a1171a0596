import type { Elements, RenderSurface, TextProps } from 'claude-code'
import type { Line, Tone } from './wire'

type Kit = Elements[RenderSurface]

const STYLES: Record<Tone, TextProps> = {
  dim: { dimColor: true },
  strong: { bold: true },
  good: { color: 'success' },
  warn: { color: 'warning' },
  bad: { color: 'error' },
}

/** The band or the pane. */
export function drawLines({ Box, Text }: Kit, lines: Line[]) {
  return (
    <Box flexDirection="column">
      {lines.map((line) => (
        <Text wrap="truncate-end">
          {line?.length ? line.map(({ text, tone }) => <Text {...(tone && STYLES[tone])}>{text}</Text>) : ' '}
        </Text>
      ))}
    </Box>
  )
}

/** Plain text that hangs under a row of the transcript, as the host's own results do. */
export function drawResult({ Box, Text }: Kit, text: string, tone?: Tone) {
  return (
    <Box flexDirection="row">
      <Box flexShrink={0}>
        <Text dimColor>{'  ⎿  '}</Text>
      </Box>
      <Text {...(tone && STYLES[tone])}>{text}</Text>
    </Box>
  )
}
