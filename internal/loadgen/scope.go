package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"
)

// scope lets the test kit start and stop servers outside a test.
type scope struct {
	testing.TB // nil: the kit calls only the methods below

	ctx      context.Context
	cleanups []func()
	failure  error
}

// within runs work, and then stops whatever it started.
func within(ctx context.Context, work func(*scope)) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	s := &scope{ctx: ctx}
	defer func() {
		cancel()
		for _, cleanup := range slices.Backward(s.cleanups) {
			cleanup()
		}
		if fault := recover(); fault != nil && fault != any(s) {
			panic(fault)
		}
		err = s.failure
	}()
	work(s)
	return nil
}

// nested runs work in a scope of its own, and fails if it does.
func (s *scope) nested(work func(*scope)) { s.check(within(s.ctx, work)) }

func (s *scope) check(err error) {
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scope) Context() context.Context { return s.ctx }
func (s *scope) Cleanup(step func())      { s.cleanups = append(s.cleanups, step) }
func (s *scope) Helper()                  {}
func (s *scope) Name() string             { return "loadgen" }
func (s *scope) Output() io.Writer        { return io.Discard }
func (s *scope) FailNow()                 { panic(s) }
func (s *scope) Fatal(args ...any)        { s.Fatalf("%s", fmt.Sprint(args...)) }

func (s *scope) Logf(format string, args ...any)  { fmt.Fprintf(os.Stderr, format+"\n", args...) }
func (s *scope) Skipf(format string, args ...any) { s.Fatalf(format, args...) }

func (s *scope) Errorf(format string, args ...any) {
	s.failure = errors.Join(s.failure, fmt.Errorf(format, args...))
}

func (s *scope) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	s.FailNow()
}

func (s *scope) TempDir() string {
	dir, err := os.MkdirTemp("", "loadgen")
	s.check(err)
	s.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}
