package main

type teamCmd struct{}

func (teamCmd) Run(*app) error { return exit(1) }
