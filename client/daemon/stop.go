package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/process"
)

// stopPatience is how long a daemon gets to answer a request to stop before it is killed.
const stopPatience = 3 * time.Second

// Stop ends the daemon, if one runs, and waits until it is gone. Its sessions are kept for the next.
func (c *Client) Stop(ctx context.Context) error {
	if !c.Running() {
		return nil
	}
	asking, cancel := context.WithTimeout(ctx, stopPatience)
	defer cancel()
	err := c.Do(asking, http.MethodPost, "/stop", nil, nil)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return kill(ctx, c.machine)
	} else if err != nil {
		return err
	}
	// A live mod starts the next daemon at once, and then the lock never comes free.
	lock := flock.New(lockPath(c.machine))
	defer lock.Close()
	for !c.Running() && ctx.Err() == nil {
		if free, err := lock.TryLock(); free || err != nil {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
	return ctx.Err()
}

func processPath(m client.Machine) string { return filepath.Join(Folder(m), "process.json") }

// recordProcess is for the holder of the lock.
func recordProcess(m client.Machine) error {
	record, _ := json.Marshal(process.Self()) // two numbers
	return os.WriteFile(processPath(m), record, 0o600)
}

func kill(ctx context.Context, m client.Machine) error {
	var hung process.ID
	record, err := os.ReadFile(processPath(m))
	if err == nil {
		err = json.Unmarshal(record, &hung)
	}
	if err == nil {
		err = hung.Kill()
	}
	if err != nil {
		return fmt.Errorf("the daemon does not answer, and cannot be killed: %w", err)
	}
	for hung.PID != 0 && !hung.Gone() && ctx.Err() == nil {
		time.Sleep(5 * time.Millisecond)
	}
	return ctx.Err()
}
