package server

import "context"

func (s *Server) mountPages(context.Context) error { return nil }
