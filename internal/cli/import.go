package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/heap"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/project/importer"
	"github.com/cantor-iac/cantor/internal/provider/all"
	"github.com/cantor-iac/cantor/internal/report"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
)

type importCommand struct {
	*app
	options project.Options
	request importer.Request
	output  string
	force   bool
}

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import [file or folder]...",
		Short: "Turn manifests, templates or a live system into source",
		Long: `Import writes Kubernetes manifests, CloudFormation templates and ARM templates as
TypeScript, one file for each, then builds that and warns of any difference from the
original. With --from it reads an environment instead. Secrets are never written:
each becomes a build parameter.`,
		Example: `  cantor import manifests/
  cantor import template.yaml -o infra
  cantor import --from prod --namespace shop --type Deployment --type Service`,
	}
	c := &importCommand{app: a, options: project.Options{Lexicons: all.Lexicons()}}
	flags := cmd.Flags()
	flags.StringVarP(&c.output, "output", "o", "", "write to this `dir` (default: the project's sourceDir, or src)")
	flags.BoolVar(&c.force, "force", false, "overwrite existing files")
	flags.StringVar(&c.options.Env, "from", "", "read the live system of this `environment`")
	flags.StringSliceVar(&c.request.Types, "type", nil, "with --from, only resources of this `type`")
	flags.StringSliceVar(&c.request.Names, "name", nil, "with --from, only resources of this `name`")
	flags.BoolVar(&c.request.OwnedOnly, "owned", false, "with --from, only resources that carry the ownership marker")
	flags.StringVarP(&c.request.Namespace, "namespace", "n", "", "with --from, only this `namespace`")
	flags.StringVarP(&c.options.Only, "lexicon", "d", "", "with --from, only this `lexicon`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if (len(args) == 0) == (c.options.Env == "") {
			return errors.New("name the files to import, or an environment with --from")
		}
		for _, name := range []string{"type", "name", "owned", "namespace", "lexicon"} {
			if flags.Changed(name) && len(args) > 0 {
				return fmt.Errorf("--%s selects live resources, so it needs --from", name)
			}
		}
		return c.run(cmd.Context(), args)
	}
	return cmd
}

func (c *importCommand) run(ctx context.Context, paths []string) error {
	heap.ExpectGarbage()
	p, err := project.Open(c.options)
	if err != nil {
		return err
	}
	var inputs []importer.Input
	if len(paths) == 0 {
		inputs, err = c.fetch(ctx, p)
	} else {
		inputs, err = c.read(paths)
	}
	if err != nil {
		return err
	} else if len(inputs) == 0 {
		return errors.New("there is nothing to import")
	}
	dir, configDir := p.Path(c.output), p.Path(c.output)
	if c.output == "" {
		if dir, configDir = p.Dir, p.Root; !p.Config.Get("sourceDir").Defined() {
			dir = filepath.Join(p.Root, "src")
		}
	}
	return c.write(p, inputs, dir, configDir)
}

// read takes files, and the YAML and JSON files of folders. In a folder, one that cannot be imported is only a warning.
func (c *importCommand) read(paths []string) (inputs []importer.Input, err error) {
	add := func(file *source.File, err error) error {
		if err != nil {
			return err
		}
		in, err := importer.FromFile(c.options.Lexicons, file)
		if err == nil {
			inputs = append(inputs, in)
		}
		return err
	}
	for _, root := range paths {
		if root == "-" {
			err = add(source.ReadFrom(c.stdin, "stdin"))
		} else if info, statErr := os.Stat(root); statErr != nil || !info.IsDir() {
			err = add(source.Read(root, filepath.ToSlash(root)))
		} else {
			err = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
				if err == nil && d.IsDir() && path != root && (d.Name() == "node_modules" || strings.HasPrefix(d.Name(), ".")) {
					return fs.SkipDir
				} else if err == nil && !d.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json", ".template"}, strings.ToLower(filepath.Ext(path))) {
					if err := add(source.Read(path, filepath.ToSlash(path))); err != nil {
						c.warn("%s is not imported: %v", filepath.ToSlash(path), err)
					}
				}
				return err
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// fetch reads the lexicons that the config lists, else those that it binds, else the last, which needs no binding.
func (c *importCommand) fetch(ctx context.Context, p *project.Project) (inputs []importer.Input, err error) {
	c.request.Context, c.request.Warn = p.NewContext(), c.warn
	names := p.Config.Get("lexicons").Strings()
	if p.Only != "" {
		names = []string{p.Only}
	} else if len(names) == 0 {
		for i, lex := range p.Lexicons {
			if c.request.Profile(lex.Name()).Defined() || i == len(p.Lexicons)-1 && len(names) == 0 {
				names = append(names, lex.Name())
			}
		}
	}
	for _, name := range names {
		if imp, ok := p.Lexicon(name).(importer.Importer); ok {
			in, err := importer.FromLive(ctx, imp, &c.request)
			if err != nil {
				return nil, fmt.Errorf("read %s: %w", name, err)
			} else if in.Document.Defined() {
				inputs = append(inputs, in)
			}
		}
	}
	return inputs, nil
}

// write converts every input before it writes any.
func (c *importCommand) write(p *project.Project, inputs []importer.Input, dir, configDir string) error {
	shown := func(path string) string {
		if rel, err := filepath.Rel(p.WorkDir, path); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel)
		}
		return path
	}
	targets := importer.Targets(dir, inputs)
	for _, path := range targets {
		if _, err := os.Lstat(path); err == nil && !c.force {
			return fmt.Errorf("%s already exists: pass --force to overwrite it, or -o for another folder", shown(path))
		}
	}
	converter, results := importer.NewConverter(dir, targets), make([]*importer.Result, len(inputs))
	var parameters []importer.Parameter
	for i, in := range inputs {
		var err error
		if results[i], err = converter.Convert(in); err != nil {
			return err
		}
		parameters = append(parameters, results[i].Parameters...)
	}
	for i, result := range results {
		for _, warning := range result.Warnings {
			c.warn("%s: %s", inputs[i].Name, warning)
		}
		if err := atomicfile.Write(targets[i], []byte(result.Text)); err != nil {
			return err
		}
		if err := c.print(fmt.Sprintf("wrote %s: %s\n", shown(targets[i]), report.Count(result.Resources, "resource"))); err != nil {
			return err
		}
	}
	if len(parameters) == 0 {
		return nil
	}
	return c.explainSecrets(parameters, dir, filepath.Join(configDir, "chant.config.ts"), shown)
}

// explainSecrets declares the parameters in a new config if there is none, and says how to supply them.
func (c *importCommand) explainSecrets(parameters []importer.Parameter, dir, newConfig string, shown func(string) string) error {
	p, err := project.Open(project.Options{Lexicons: c.options.Lexicons, Dir: dir})
	if err != nil {
		return err
	}
	text := fmt.Sprintf("\n%s left out of the source. Supply each with --param name=value, --params-file or its environment\n"+
		"variable. One that is not supplied is left out of the build, and an apply keeps its live value.\n", report.Count(len(parameters), "secret value"))
	var undeclared string
	for _, parameter := range parameters {
		text += fmt.Sprintf("  %s ($%s)\n", parameter.Name, parameter.Variable)
		if !p.Config.Get("buildParams", parameter.Name).Defined() {
			undeclared += "  " + strings.ReplaceAll(parameter.Declaration().String(), "\n", "\n  ") + ",\n"
		}
	}
	if p.Config.Path == "" {
		if err := atomicfile.Write(newConfig, []byte(importer.Config(parameters))); err != nil {
			return err
		}
		text = "wrote " + shown(newConfig) + "\n" + text
	} else if undeclared != "" {
		text += "First add them to buildParams in " + shown(p.Config.Path) + ":\n" + undeclared
	}
	return c.print(text)
}
