package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

// checkOutputs refuses, before any work, files that would be written over an input or each other.
// Only --save may replace its input, which it leaves a scenario.
func checkOutputs(command *cobra.Command, inputs []string) error {
	flagOf := map[string]string{}
	for _, name := range []string{"save", "history", "trace", "html", "junit"} {
		flag := command.Flags().Lookup(name)
		if flag == nil || flag.Value.String() == "" || name == "trace" && flag.Value.String() == "-" {
			continue
		}
		path := filepath.Clean(flag.Value.String())
		output, err := os.Stat(path)
		switch {
		case flag.Value.String() == "-":
			return fmt.Errorf("--%s needs the name of a file; for standard output, write /dev/stdout", name)
		case err == nil && !output.Mode().IsRegular():
			continue
		case flagOf[path] != "":
			return fmt.Errorf("--%s and --%s both name %s; give each a file of its own", flagOf[path], name, path)
		}
		flagOf[path] = name
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && name != "save" && os.SameFile(info, output) {
				return fmt.Errorf("--%s would write over %s, which is being read; name another file", name, input)
			}
		}
	}
	return nil
}
