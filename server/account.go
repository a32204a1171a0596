package server

import "context"

func (s *Server) mountAccount(context.Context) error { return nil }
