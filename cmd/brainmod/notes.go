package main

type noteCommands struct{}
