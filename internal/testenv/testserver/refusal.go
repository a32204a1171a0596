package testserver

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/wire"
)

// Refused fails the test unless err is a problem with this status that mentions cause.
func Refused(t testing.TB, err error, status int, cause string) wire.Error {
	t.Helper()
	var problem *wire.Error
	require.ErrorAs(t, err, &problem)
	require.Equal(t, status, problem.Status, problem.Detail)
	require.Contains(t, problem.Detail, cause)
	return *problem
}

// Race makes n calls at once, and counts their outcomes: "ok", a problem's code, or any other error's text.
func Race(n int, call func(i int) error) map[string]int {
	var (
		mu       sync.Mutex
		racers   sync.WaitGroup
		start    = make(chan struct{})
		outcomes = map[string]int{}
	)
	for i := range n {
		racers.Go(func() {
			<-start
			outcome := "ok"
			if err := call(i); err != nil {
				outcome = err.Error()
				if problem, expected := wire.Public(err); expected {
					outcome = problem.Code
				}
			}
			mu.Lock()
			defer mu.Unlock()
			outcomes[outcome]++
		})
	}
	close(start)
	racers.Wait()
	return outcomes
}
