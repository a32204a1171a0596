package agents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/brainmod/brainmod/client/daemon"
	"github.com/brainmod/brainmod/internal/repokey"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// Given Probe on its input, a hook that reaches the daemon prints Reached.
const (
	probeEvent = "BrainmodProbe"
	Probe      = `{"hook_event_name":"` + probeEvent + `"}`
	Reached    = "reached the daemon"
)

// Hook answers one call of a host's command hook.
type Hook struct {
	Agent Agent
	// Send gives an event to the daemon.
	Send func(context.Context, wire.Event) (wire.Verdict, error)
	// Home is the folder in which a session is marked as told of a failure.
	Home string
}

// Run cannot fail: whatever goes wrong, the tool runs and the person is told.
func (h Hook) Run(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) {
	// A panic exits with status 2, which every host takes for a refusal.
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintln(stderr, unprotected(fmt.Errorf("%v", cause)))
		}
	}()
	in, err := readInput(stdin)
	if in.Event == probeEvent {
		h.probe(ctx, stdout)
		return
	}
	var event wire.Event
	if err == nil {
		event, err = h.Agent.event(in)
	}
	var verdict wire.Verdict
	switch {
	case err != nil:
		verdict.Notices = []string{unprotected(err)}
	case event.Kind != "":
		verdict = h.ask(ctx, event)
	}
	if h.Agent == Cursor {
		// Cursor shows a hook's text only with a refusal, and this in its Hooks log.
		for _, notice := range verdict.Notices {
			fmt.Fprintln(stderr, notice)
		}
	}
	if reply := h.Agent.answer(in.Event, event.Kind, verdict); reply != (answer{}) {
		_ = json.NewEncoder(stdout).Encode(reply)
	}
}

// ask turns a failure into a notice, once in a session until the daemon answers again.
func (h Hook) ask(ctx context.Context, event wire.Event) wire.Verdict {
	ctx, cancel := context.WithTimeout(ctx, daemon.Patience)
	defer cancel()
	verdict, err := h.Send(ctx, event)
	told := filepath.Join(h.Home, "unprotected", repokey.Key(event.Host))
	if err == nil || event.Kind == wire.EventEnd || event.Kind == wire.EventSwitch {
		_ = os.Remove(told)
		return verdict
	}
	if _, notYet := os.Stat(told); notYet == nil {
		return wire.Verdict{}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("its daemon does not answer")
	}
	verdict = wire.Verdict{Notices: []string{unprotected(err)}}
	if h.Agent == Cursor {
		if event.Kind != wire.EventDone {
			return verdict
		}
		verdict.Context = []string{"Tell the person: " + unprotected(err)}
	}
	// Where the mark cannot be written, the notice repeats.
	_ = os.MkdirAll(filepath.Dir(told), 0o700)
	_ = os.WriteFile(told, nil, 0o600)
	return verdict
}

// probe ends a session that never was, which changes nothing.
func (h Hook) probe(ctx context.Context, stdout io.Writer) {
	dir, _ := os.Getwd()
	if _, err := h.Send(ctx, wire.Event{Kind: wire.EventEnd, Agent: string(h.Agent), Host: wire.NewID(), Dir: dir}); err != nil {
		fmt.Fprintln(stdout, err)
		return
	}
	fmt.Fprintln(stdout, Reached)
}

func unprotected(cause error) string {
	return fmt.Sprintf("brainmod is not checking edits: %s. Run `brainmod doctor`.", text.Line(cause.Error()))
}
