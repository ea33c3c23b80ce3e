package cli

import "github.com/spf13/cobra"

// addCompletion adds cobra's completion and help commands, with the examples that they lack.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	examples := map[string]string{
		"bash":       "  source <(cantor completion bash)",
		"zsh":        "  source <(cantor completion zsh)",
		"fish":       "  cantor completion fish | source",
		"powershell": "  cantor completion powershell | Out-String | Invoke-Expression",
	}
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  cantor help plan\n  cantor help run signal"
		case "completion":
			cmd.Example = examples["bash"] + "\n" + examples["fish"]
			for _, shell := range cmd.Commands() {
				shell.Example = examples[shell.Name()]
			}
		}
	}
}
