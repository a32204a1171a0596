package main

type statusCmd struct{}

func (statusCmd) Run(*app) error { return exit(1) }
