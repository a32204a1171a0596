package main

type loginCommands struct{}
