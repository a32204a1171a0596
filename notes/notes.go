// Package notes owns notes and their life cycle.
package notes

// Notes are the notes of one server.
type Notes struct{}
