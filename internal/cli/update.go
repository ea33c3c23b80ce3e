package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/typings"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/provider/all"
)

func (a *app) updateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update [dir]",
		Short: "Write the types with which an editor completes and checks source",
		Long: `Update writes declarations for the project's lexicons to ` + typings.Dir + `, and their paths
to tsconfig.json. Nothing needs installing from npm.

With --from or --crd it first adds custom resources as classes, which a build
validates too. Their definitions go to .chant/crds: commit that folder.`,
		Example: "  cantor update\n  cantor update --from prod\n  cantor update --crd crds/widgets.yaml",
		Args:    cobra.MaximumNArgs(1),
	}
	from := cmd.Flags().String("from", "", "add the custom resources of this `environment`'s cluster")
	paths := cmd.Flags().StringArray("crd", nil, "add the custom resources that a YAML or JSON `file` defines")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options := project.Options{Lexicons: all.Lexicons(), Dir: strings.Join(args, ""), Env: *from}
		p, err := project.Open(options)
		if err != nil {
			return err
		}
		var extended []string
		if *from != "" || len(*paths) > 0 {
			if extended, err = a.extend(cmd.Context(), p, *paths); err != nil {
				return err
			}
			if p, err = project.Open(options); err != nil {
				return err
			}
		}
		used, err := usedLexicons(p)
		if err != nil {
			return err
		}
		return a.writeTypes(p, append(used, extended...), true)
	}
	return cmd
}

// extend adds classes from files and from the named environment, and returns the lexicons that took them.
func (a *app) extend(ctx context.Context, p *project.Project, paths []string) (extended []string, err error) {
	files := make([]*source.File, len(paths))
	for i, path := range paths {
		if files[i], err = source.Read(path, path); err != nil {
			return nil, err
		}
	}
	c := &lexicon.Context{Config: p.Config.Value, Dir: p.Root, Env: p.Env, EnvNamed: true}
	if p.Env != "" {
		c.Live = ctx
	}
	for _, lex := range p.Lexicons {
		extensible, ok := lex.(lexicon.Extensible)
		if !ok {
			continue
		}
		added, err := extensible.Extend(ctx, c, files)
		if err != nil {
			return nil, err
		} else if len(added) == 0 {
			a.warn("no custom resources were found")
		}
		for _, e := range added {
			a.progress("class %s: %s", e.Class, e.Type)
		}
		extended = append(extended, lex.Name())
	}
	return extended, nil
}

// usedLexicons returns those that the config lists, and those that source mentions. Source need not build.
func usedLexicons(p *project.Project) ([]string, error) {
	used := p.Config.Get("lexicons").Strings()
	paths, err := p.Discover(p.Root)
	if err != nil {
		return nil, err
	}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return !project.IsScript(path) }) {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for _, lex := range p.Lexicons {
			if !slices.Contains(used, lex.Name()) && strings.Contains(string(text), "@intentius/chant-lexicon-"+lex.Name()) {
				used = append(used, lex.Name())
			}
		}
	}
	if len(used) == 0 && p.Config.Path == "" {
		return nil, errors.New("there is no project here: cantor init makes one")
	}
	return used, nil
}

// writeTypes writes the declarations of the named lexicons and, if configure is set, their paths.
func (a *app) writeTypes(p *project.Project, names []string, configure bool) error {
	var lexicons []typings.Lexicon
	var written []string
	for _, lex := range p.Lexicons {
		if typed, ok := lex.(typings.Lexicon); ok && slices.Contains(names, lex.Name()) {
			lexicons, written = append(lexicons, typed), append(written, lex.Name())
		}
	}
	files, err := typings.Generate(project.CoreLibrary(), p.Config.Value, lexicons)
	if err == nil {
		err = files.Write(p.Root)
	}
	if err != nil {
		return err
	}
	a.progress("wrote %s (%s)", typings.Dir, cmp.Or(strings.Join(written, ", "), "no lexicon"))
	if !configure {
		return nil
	}
	changed, err := typings.Configure(p.Root, lexicons)
	if changed && err == nil {
		a.progress("wrote %s", typings.ConfigName)
	}
	return err
}
