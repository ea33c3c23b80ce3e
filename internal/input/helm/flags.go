package helm

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// offlineRelease is the name that helm template gives to a release that has none.
const offlineRelease = "release-name"

// Flags returns --chart and those that go with it.
func (Source) Flags() []input.Flag {
	return []input.Flag{
		{Name: "chart", IsPath: true, Usage: "render this Helm `chart` in place of the project's source: a folder, an archive, an address, or a name in --repo"},
		{Name: "release", Usage: "the `name` of the chart's release"},
		{Name: "values", IsPath: true, Usage: "a `file` of values for the chart; of several, the last wins"},
		{Name: "repo", Usage: "the `address` of the repository that has the chart"},
		{Name: "version", Usage: "the `version` of a remote chart, or a range"},
	}
}

// Requested makes a request of --chart. The namespace is the command's.
func (s Source) Requested(given input.Flags, c *input.Context) ([]value.Value, error) {
	for _, flag := range s.Flags() {
		switch count := len(given[flag.Name]); {
		case count > 0 && len(given["chart"]) == 0:
			return nil, fmt.Errorf("--%s needs --chart", flag.Name)
		case count > 1 && flag.Name != "values":
			return nil, fmt.Errorf("--%s may be given only once; a project can hold several charts", flag.Name)
		}
	}
	if len(given["chart"]) == 0 {
		return nil, nil
	}
	if len(given["release"]) == 0 && c.Facts != nil {
		return nil, errors.New("--chart needs --release, the name under which the chart is installed")
	}
	one := func(flag string) string { return strings.Join(given[flag], "") }
	var files []string
	for _, list := range given["values"] {
		files = append(files, strings.Split(list, ",")...) // as Helm does
	}
	return []value.Value{value.Of(map[string]any{
		"name":        cmp.Or(one("release"), offlineRelease),
		"chart":       one("chart"),
		"repo":        one("repo"),
		"version":     one("version"),
		"valuesFiles": files,
	})}, nil
}
