package server

import "context"

func (s *Server) mountSessions(context.Context) error { return nil }
