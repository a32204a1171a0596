package main

type adminCmd struct{}

func (adminCmd) Run(*app) error { return exit(1) }
