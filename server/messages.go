package server

import "context"

func (s *Server) mountMessages(context.Context) error { return nil }
