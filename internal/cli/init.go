package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/lexicon/typings"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/provider/all"
)

func (a *app) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [dir]",
		Short: "Start a project",
		Long: `Init writes a config, a first source file, and the types that an editor needs.
It overwrites nothing.`,
		Example: "  cantor init shop --lexicon k8s\n  cantor init --lexicon aws",
		Args:    cobra.MaximumNArgs(1),
	}
	name := cmd.Flags().StringP("lexicon", "d", "k8s", "the `lexicon` of the first resources: k8s, aws or azure")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		options := project.Options{Lexicons: all.Lexicons(), Dir: cmp.Or(strings.Join(args, ""), ".")}
		var known []string
		for _, lex := range options.Lexicons {
			if typed, ok := lex.(typings.Lexicon); ok && lex.Name() == *name {
				return a.start(options, typed)
			}
			known = append(known, lex.Name())
		}
		return fmt.Errorf("unknown lexicon %q: cantor has %s", *name, strings.Join(known, ", "))
	}
	return cmd
}

func (a *app) start(options project.Options, lex typings.Lexicon) error {
	written, err := typings.Start(options.Dir, lex)
	if err != nil {
		return err
	}
	for _, name := range written {
		a.progress("wrote %s", name)
	}
	p, err := project.Open(options)
	if err != nil {
		return err
	}
	_, missing := os.Lstat(filepath.Join(p.Root, typings.ConfigName))
	if err := a.writeTypes(p, []string{lex.Name()}, missing != nil); err != nil {
		return err
	}
	if missing == nil {
		a.warn("%s is left as it was: cantor update adds the paths of the types to it", typings.ConfigName)
	}
	next := "next"
	if p.Root != p.WorkDir {
		next += ", in " + options.Dir
	}
	a.progress("%s: cantor build, cantor plan, cantor apply", next)
	return nil
}
