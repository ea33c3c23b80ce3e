package project

import (
	"path/filepath"

	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// BuildText builds one module, held in memory, as a project of its own.
func BuildText(options Options, config value.Value, text string) (*Build, error) {
	dir := filepath.Join(string(filepath.Separator), "memory")
	path := filepath.Join(dir, "main.ts")
	options.WorkDir, options.Dir, options.Overlay = dir, dir, map[string]string{path: text}
	p := &Project{Options: options, Root: dir, Repository: dir, Config: Config{Value: config}, Secrets: &secret.Set{}}
	p.loader = newLoader(p)
	p.Interp = eval.New(eval.Host{Import: p.loader.resolve, Getenv: p.getenv, Env: func() string { return "" }})
	if err := p.ResolveParams(); err != nil {
		return nil, err
	}
	return p.buildFiles([]string{path})
}
