package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/lsp"
	"github.com/cantor-iac/cantor/internal/mcp"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Serve an editor or an agent on standard input and output",
		Example: "  cantor serve lsp\n  cantor serve mcp",
	}
	cmd.AddCommand(a.lspCommand(), a.mcpCommand())
	return cmd
}

func (a *app) lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Run the language server",
		Long: `The language server shows errors and lint findings as you type, where each literal
lands, the built output, and on request the drift of the live system. It runs beside
the TypeScript server, and also serves manifests, kustomizations, charts' values and
workload files. Its flags apply to every build.`,
		Example: "  cantor serve lsp\n  cantor serve lsp --env prod\n  cantor serve lsp --chart ./cache --release cache --values prod.yaml -n shop",
	}
	f := addLiveFlags(cmd)
	cmd.Flags().Bool("stdio", true, "speak on standard input and output, as it always does; some editors pass this")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := f.request(args)
		if err != nil {
			return err
		}
		return lsp.Serve(cmd.Context(), a.takeStreams(), request, describeBuild())
	}
	return cmd
}

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer cantor's commands to an agent",
		Long: `The MCP server offers build, lint, list, explain, diff, plan, reconcile, unmanaged and
schema as tools. It writes nothing unless that is allowed, and no answer holds a
secret. Its flags are the defaults of every call.`,
		Example: "  cantor serve mcp\n  cantor serve mcp --env staging --allow-writes",
	}
	f := addLiveFlags(cmd)
	allowWrites := cmd.Flags().Bool("allow-writes", false, "also offer writing reconcile's edits, and saving and applying a plan")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := f.request(args)
		if err != nil {
			return err
		}
		return mcp.Serve(cmd.Context(), a.takeStreams(), mcp.Options{Request: request, AllowWrites: *allowWrites, Version: describeBuild()})
	}
	return cmd
}

// takeStreams keeps standard input and output for a protocol, so that no library reads or prints in the midst of it.
func (a *app) takeStreams() io.ReadWriteCloser {
	a.expectGarbage()
	os.Stdin = nil
	os.Stdout = os.Stderr
	return struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(a.stdin), a.stdout}
}
