package helm

import (
	"maps"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

const declaration = `export interface HelmRenderProps {
  /** The name of the release. */
  name: string;
  /** A folder or an archive, which leads from this file; an https:// or oci:// address; or a name in repo. */
  chart: string;
  /** The address of a chart repository or an OCI registry. Run cantor vendor to fetch the chart. */
  repo?: string;
  /** The version of a remote chart, or a range. */
  version?: string;
  namespace?: string;
  /** Also declare the release's namespace. */
  createNamespace?: boolean;
  /** Leave out the chart's crds folder. */
  skipCRDs?: boolean;
  /** These win over the files. */
  values?: Record<string, unknown>;
  /** Paths that lead from this file. Of several, the last wins. */
  valuesFiles?: readonly string[];
}

/** The objects of a Helm chart. Export the result. */
export declare function HelmRender(props: HelmRenderProps, options?: { Validate?: boolean }): object;
`

// argumentKinds are the options of HelmRender.
var argumentKinds = map[string]value.Kind{
	"name":            value.KindString,
	"chart":           value.KindString,
	"repo":            value.KindString,
	"version":         value.KindString,
	"namespace":       value.KindString,
	"createNamespace": value.KindBool,
	"skipCRDs":        value.KindBool,
	"values":          value.KindObject,
	"valuesFiles":     value.KindArray,
}

func checkArguments(r input.Request) (problems source.Diagnostics) {
	if r.Args.Kind() != value.KindObject {
		problems.Errorf(r.Span, "HelmRender takes an object with a name and a chart")
		return problems
	}
	for _, f := range r.Args.Fields() {
		kind, known := argumentKinds[f.Key]
		switch {
		case !known:
			problems.Errorf(f.Span().Or(r.Span), "HelmRender has no option %q", f.Key).
				WithHint(source.DidYouMean(f.Key, maps.Keys(argumentKinds)))
		case !f.Value.Nullish() && f.Value.Kind() != kind:
			problems.Errorf(f.Value.Span().Or(r.Span), "the option %s of HelmRender must be of type %s, not %s", f.Key, kind, entity.Describe(f.Value))
		}
	}
	if len(problems) > 0 {
		return problems
	}
	if r.Args.Get("chart").Str() == "" {
		problems.Errorf(r.Span, "HelmRender needs a chart: a path, or a name in a repo")
	}
	name := r.Args.Get("name")
	if chartutil.ValidateReleaseName(name.Str()) != nil {
		problems.Errorf(name.Span().Or(r.Span), "%q cannot be the name of a release", name.Str()).
			WithHint("use at most 53 lower-case letters, digits, dashes and dots, and begin and end with a letter or a digit")
	}
	return problems
}
