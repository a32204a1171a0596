package main

type holdCommands struct{}
