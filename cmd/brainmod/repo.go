package main

type repoCmd struct{}

func (repoCmd) Run(*app) error { return exit(1) }
