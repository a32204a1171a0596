package live

import (
	"iter"
	"sync"
)

const spareStacks = 32

// stacks lends out goroutines whose stacks have grown already. Decoding a frame
// and calling Redis would quadruple the stack of each socket's reader, which is
// most of a socket's memory. Switching to a coroutine wakes no other thread.
type stacks struct {
	mu    sync.Mutex
	spare []*stack
}

type stack struct {
	job    func()
	resume func() (struct{}, bool)
	stop   func()
}

// run calls job on another stack and waits for it.
func (s *stacks) run(job func()) {
	lent := s.borrow()
	lent.job = job
	lent.resume()
	lent.job = nil

	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.spare) < spareStacks {
		s.spare = append(s.spare, lent)
	} else {
		lent.stop()
	}
}

func (s *stacks) borrow() *stack {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.spare) - 1; last >= 0 {
		lent := s.spare[last]
		s.spare = s.spare[:last]
		return lent
	}
	lent := &stack{}
	lent.resume, lent.stop = iter.Pull(func(yield func(struct{}) bool) {
		for more := true; more; more = yield(struct{}{}) {
			lent.job()
		}
	})
	return lent
}

// close ends the spare goroutines. No job may be running.
func (s *stacks) close() {
	for _, spare := range s.spare {
		spare.stop()
	}
}
