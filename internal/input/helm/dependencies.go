package helm

import (
	"path/filepath"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/cantor-iac/cantor/internal/input/vendored"
	"github.com/cantor-iac/cantor/internal/lang/source"
)

// addDependencies gives a chart the subcharts that it lists and does not hold, as helm dependency build would.
func (l *chartLoader) addDependencies(c *chart.Chart, where location) error {
	// Whoever packed a chart chose what it holds. Helm checks only the outermost one.
	if where.dir == "" && where.depth > 0 {
		return nil
	}
	var problems source.Diagnostics
	for _, wanted := range c.Metadata.Dependencies {
		if slices.ContainsFunc(c.Dependencies(), func(held *chart.Chart) bool { return held.Name() == wanted.Name }) {
			continue
		}
		at := lineOf((&bundle{files: l.files}).file(c, "Chart.yaml"), "name: "+wanted.Name)
		found, err := l.findDependency(c, wanted, where, at)
		if err != nil {
			problems.Add(err)
			continue
		}
		subchart, err := l.load(found, where.depth+1)
		if err == nil {
			c.AddDependency(subchart)
		} else if problems.Add(err); len(l.missing) == 0 {
			break
		}
	}
	return problems.Err()
}

func (l *chartLoader) findDependency(c *chart.Chart, wanted *chart.Dependency, where location, at source.Span) (string, error) {
	folder, isLocal := strings.CutPrefix(wanted.Repository, "file://")
	switch {
	case isLocal && where.dir != "":
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(where.dir, folder)
		}
		real, err := l.reach(folder)
		if err != nil {
			return "", source.Errorf(at, "%v", err)
		}
		return real, nil
	case !isLocal && strings.Contains(wanted.Repository, "://"):
		return l.findVendored(vendored.Ref{Chart: wanted.Name, Repo: wanted.Repository, Version: lockedVersion(c, wanted)}, at)
	}
	return "", source.Errorf(at, "the chart depends on %s, which is not in its folder charts", wanted.Name).
		WithHint("run helm dependency build, or give the dependency the address of its repository and run cantor vendor")
}

// lockedVersion returns the version that Chart.lock pins, as long as Chart.yaml allows it.
func lockedVersion(c *chart.Chart, wanted *chart.Dependency) string {
	if c.Lock != nil {
		for _, locked := range c.Lock.Dependencies {
			if locked != nil && locked.Name == wanted.Name && chartutil.IsCompatibleRange(wanted.Version, locked.Version) {
				return locked.Version
			}
		}
	}
	return wanted.Version
}
