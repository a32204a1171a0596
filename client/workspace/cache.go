package workspace

import (
	"io/fs"
	"os"
	"sync"
	"time"
)

// clockTick covers the step of the coarse clock from which files get their times.
const clockTick = 20 * time.Millisecond

// sources are the files that an answer came from, present or not.
type sources struct {
	asked time.Time
	files map[string]fs.FileInfo
	// racy means that a file changed so near the question that a further
	// change might leave its time as it is. Such an answer is used once.
	racy bool
}

func newSources() *sources {
	return &sources{asked: time.Now(), files: map[string]fs.FileInfo{}}
}

// add notes the state of files, before or just after git read them.
func (s *sources) add(paths ...string) {
	for _, path := range paths {
		if _, known := s.files[path]; known {
			continue
		}
		info := stat(path)
		s.files[path] = info
		if info != nil {
			at := info.ModTime()
			s.racy = s.racy || at.After(s.asked.Add(-clockTick)) && at.Before(time.Now().Add(clockTick))
		}
	}
}

// changed reports whether path is a source and differs from when it was added.
func (s *sources) changed(path string) bool {
	was, known := s.files[path]
	if !known {
		return false
	}
	now := stat(path)
	if was == nil || now == nil {
		return was != nil || now != nil
	}
	return was.Size() != now.Size() || !changedAt(was).Equal(changedAt(now))
}

func (s *sources) stale() bool {
	for path := range s.files {
		if s.changed(path) {
			return true
		}
	}
	return s.racy
}

// stat gives nil for anything but a regular file.
func stat(path string) fs.FileInfo {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return info
}

// cached keeps an answer for as long as its sources stay as they were. It never keeps an error.
type cached[T any] struct {
	mu    sync.Mutex
	from  *sources
	value T
}

func (c *cached[T]) get(load func(*sources) (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.from != nil && !c.from.stale() {
		return c.value, nil
	}
	from := newSources()
	value, err := load(from)
	if err == nil {
		c.from, c.value = from, value
	}
	return value, err
}
