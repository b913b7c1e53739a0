// Command backup is a primary-backup store with a real bug in it. The tutorial, docs/tutorial.md,
// finds it, shrinks it, reads it and fixes it.
package main

import "github.com/simrun/simrun/cli"

func main() { cli.Main(Protocol) }
