// Package compat holds only tests: those that pin what earlier releases stored and printed.
//
// testdata/099a853 is what the first release wrote to its targets and to a checkout. The scripts in
// testdata/stored put it back in place and open it with today's command. Those in testdata/offline
// and testdata/live compare the whole output of each command and report with what that release printed.
package compat
