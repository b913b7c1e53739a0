package cli

import (
	"github.com/spf13/cobra"

	"github.com/simrun/simrun/scenarios"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print a JSON Schema of scenario files, for editors", Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		Example: a.examples("schema > scenario.schema.json", "then begin a file with: # yaml-language-server: $schema=scenario.schema.json"),
		RunE: func(*cobra.Command, []string) error {
			a.json = true
			return a.answer(scenarios.Schema(a.reader.Protocols...), "")
		},
	}
}
