package agent

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
)

// SDK drives Claude Code over stream-json, as an IDE panel does.
type SDK struct {
	*Claude
	*Process

	input io.WriteCloser
	read  int // lines of output already consumed
}

// sdkMessage is the part of Claude Code's output that the host acts on.
type sdkMessage struct {
	Type    string
	ID      string `json:"request_id"`
	Request struct {
		Tool  string `json:"tool_name"`
		Input struct {
			Questions []Object `json:"questions"`
		}
	}
}

// SDK starts Claude Code under a host that can show dialogs.
func (c *Claude) SDK() *SDK {
	c.t.Helper()
	cmd := c.command("--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--permission-prompt-tool", "stdio", "-p")
	input, err := cmd.StdinPipe()
	require.NoError(c.t, err)
	s := &SDK{Claude: c, Process: start(c.t, cmd), input: input}
	s.send(Object{"type": "control_request", "request_id": "hello", "request": Object{"subtype": "initialize"}})
	s.await("control_response")
	return s
}

func (s *SDK) send(message Object) {
	_, err := fmt.Fprintln(s.input, encode(message))
	require.NoError(s.t, err, s.Output())
}

// await skips to the next message of one type.
func (s *SDK) await(kind string) (message sdkMessage) {
	s.t.Helper()
	testenv.Eventually(s.t, func(t require.TestingT) {
		lines := strings.Split(s.Output(), "\n")
		for _, line := range lines[s.read : len(lines)-1] {
			s.read++
			message = sdkMessage{}
			if json.Unmarshal([]byte(line), &message) == nil && message.Type == kind {
				return
			}
		}
		require.FailNow(t, "no "+kind, s.Output())
	})
	return message
}

// Prompt starts a turn, in which the model replies with steps.
func (s *SDK) Prompt(text string, steps ...Step) {
	s.Script(steps...)
	s.send(Object{"type": "user", "message": Object{"role": "user", "content": text}})
}

// Answer waits for a dialog, answers it, and returns its question.
func (s *SDK) Answer(answer string) string {
	s.t.Helper()
	dialog := s.await("control_request")
	require.Equal(s.t, "AskUserQuestion", dialog.Request.Tool)
	questions := dialog.Request.Input.Questions
	question := fmt.Sprint(questions[0]["question"])
	decision := Object{"behavior": "allow", "updatedInput": Object{"questions": questions, "answers": Object{question: answer}}}
	s.send(Object{"type": "control_response", "response": Object{"subtype": "success", "request_id": dialog.ID, "response": decision}})
	return question
}

// Idle waits for the end of the turn.
func (s *SDK) Idle() {
	s.t.Helper()
	s.await("result")
}

// Close ends the session as a host does.
func (s *SDK) Close() {
	s.t.Helper()
	require.NoError(s.t, s.input.Close())
	s.Finish()
}
