package agents

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/brainmod/brainmod/client/daemon"
	"github.com/brainmod/brainmod/internal/wire"
)

// StatusLine draws the band as Claude Code's status line. view gives the band of the session with a host id.
func StatusLine(ctx context.Context, stdin io.Reader, stdout io.Writer, view func(ctx context.Context, host string) (wire.View, error)) {
	ctx, cancel := context.WithTimeout(ctx, daemon.Patience)
	defer cancel()
	in, err := readInput(stdin)
	var shown wire.View
	if err == nil {
		shown, err = view(ctx, in.host())
	}
	if err != nil {
		shown.Band = []wire.Line{{{Text: unprotected(err), Tone: wire.Bad}}}
	}
	styles := map[wire.Tone]int{wire.Strong: 1, wire.Dim: 2, wire.Bad: 31, wire.Good: 32, wire.Warn: 33}
	for _, line := range shown.Band {
		var row strings.Builder
		for _, span := range line {
			if style, ok := styles[span.Tone]; ok {
				span.Text = fmt.Sprintf("\x1b[%dm%s\x1b[0m", style, span.Text)
			}
			row.WriteString(span.Text)
		}
		fmt.Fprintln(stdout, row.String())
	}
}
