package server

import "context"

func (s *Server) mountNotes(context.Context) error { return nil }
