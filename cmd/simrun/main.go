// Command simrun runs the built-in protocols under faults. Run it without arguments for help.
package main

import (
	"github.com/simrun/simrun/cli"
	"github.com/simrun/simrun/protocols"
)

func main() { cli.Main(protocols.All...) }
