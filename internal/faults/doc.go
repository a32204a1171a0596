// Package faults holds no code, only the tests that break real servers: they kill
// processes, cut links and flood ports, all on loopback. docs/reliability.md says
// what each shows. With -long they run at full size and print what they saw.
package faults
