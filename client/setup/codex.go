package setup

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/brainmod/brainmod/client/agents"
)

// trustCodex is left to the person: Codex asks for that consent on purpose.
const trustCodex = "start `codex` and trust brainmod's hooks when it asks, or under /hooks"

type codexHook struct {
	Command string `json:"command"`
	Enabled bool   `json:"enabled"`
	Trust   string `json:"trustStatus"`
}

// checkCodexTrust matters because Codex skips an untrusted hook without a word.
func (m Machine) checkCodexTrust(ctx context.Context, command string) Check {
	hooks, err := m.codexHooks(ctx)
	if err != nil {
		return Check{State: Warn, Detail: fmt.Sprintf("the hooks work, but Codex did not say whether it trusts them: %v", err), Fix: trustCodex}
	}
	running := 0
	for _, hook := range hooks {
		if hook.Command == command && hook.Enabled && (hook.Trust == "trusted" || hook.Trust == "managed") {
			running++
		}
	}
	if running < len(agents.Codex.Events()) {
		return failed("Codex skips brainmod's hooks, which are not all trusted and enabled", trustCodex)
	}
	return Check{State: OK}
}

// codexHooks asks Codex's app server, which speaks JSON-RPC on its standard streams.
func (m Machine) codexHooks(ctx context.Context) ([]codexHook, error) {
	const requests = `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"brainmod","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{}}
`
	codex := m.program("codex")
	if codex == "" {
		return nil, exec.ErrNotFound
	}
	cmd := exec.CommandContext(ctx, codex, "app-server")
	cmd.Dir, cmd.WaitDelay = os.TempDir(), time.Second
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	// npm's launcher leaves the pipes with its child, which ends when they close.
	defer context.AfterFunc(ctx, func() { out.Close() })()
	defer func() {
		in.Close()
		_ = cmd.Wait()
	}()
	if _, err := io.WriteString(in, requests); err != nil {
		return nil, err
	}
	for replies := json.NewDecoder(out); ; {
		var reply struct {
			ID     int
			Error  struct{ Message string }
			Result struct{ Data []struct{ Hooks []codexHook } }
		}
		if err := replies.Decode(&reply); err != nil {
			return nil, err
		}
		if len(reply.Result.Data) > 0 {
			return reply.Result.Data[0].Hooks, nil
		}
		if reply.ID == 2 {
			return nil, fmt.Errorf("hooks/list failed: %s", reply.Error.Message)
		}
	}
}
