// Loadgen measures brainmod beside Centrifugo, and at the sizes that strain it.
// It starts every server itself, on loopback, and needs Linux. docs/performance.md has the method.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
)

type compareCmd struct {
	Connections int      `default:"10000" help:"Connections, with one session each."`
	Seconds     int      `default:"30" help:"How long each run is measured."`
	Runs        int      `default:"1" help:"Repeat the runs beside Centrifugo, and report the median and the range."`
	Only        []string `enum:"${parts}" default:"${parts}" help:"The parts to measure."`
	JSON        bool     `help:"Print JSON."`
	Brainmod    string   `type:"existingfile" help:"The binary to measure (default: built from this checkout)."`
	Centrifugo  string   `default:"centrifugo" help:"Centrifugo's binary."`
}

func (c *compareCmd) Validate() error {
	if c.Connections < 10*teamSize || c.Seconds < 1 || c.Runs < 1 {
		return fmt.Errorf("--connections must be at least %d, and --seconds and --runs at least 1", 10*teamSize)
	}
	return nil
}

func (c *compareCmd) wants(part string) bool { return slices.Contains(c.Only, part) }

func (c *compareCmd) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var r report
	if err := within(ctx, func(s *scope) { r = c.measure(s) }); err != nil {
		return err
	}
	if c.JSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(r); err != nil {
			return err
		}
	} else {
		r.print(os.Stdout)
	}
	if !r.Verified {
		return errors.New("a teammate saw a change of brainmod's late or never; is the machine busy?")
	}
	return nil
}

func main() {
	var commands struct {
		Compare compareCmd `cmd:"" help:"Run brainmod and Centrifugo in turn, and print the figures and their ratios."`
		Echo    echoCmd    `cmd:"" hidden:""`
	}
	command := kong.Parse(&commands, kong.Vars{"parts": "one-node,two-nodes,scale,claims,hook,shapes,embedded"})
	command.FatalIfErrorf(command.Run())
}
