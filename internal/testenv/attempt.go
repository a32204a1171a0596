package testenv

import (
	"runtime"

	"github.com/stretchr/testify/require"
)

// attempt is a test that may fail without consequence.
type attempt struct{ failed bool }

func (a *attempt) Errorf(string, ...any) { a.failed = true }
func (a *attempt) FailNow()              { a.failed = true; runtime.Goexit() }

func passes(check func(require.TestingT)) bool {
	var a attempt
	done := make(chan struct{})
	go func() {
		defer close(done)
		check(&a)
	}()
	<-done
	return !a.failed
}
