package server

import "context"

func (s *Server) mountCapture(context.Context) error { return nil }
