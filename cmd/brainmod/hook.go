package main

type hookCmd struct{}

func (hookCmd) Run(*app) error { return exit(1) }
