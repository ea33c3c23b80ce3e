package step

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/op"
)

// A kind is an activity that cantor has. It either runs, or makes a plan that is then applied.
type kind struct {
	// options lists its arguments as name:type, where the type is string if left out, or
	// the allowed words joined by |. A name that ends in ! is required.
	options string
	run     func(*task, context.Context) (value.Value, error)
	plan    func(*task, context.Context) (*change, error)
}

// Names of the steps that other packages make or look for.
const (
	KubectlApply  = "kubectl-apply"
	CfnDeploy     = "cfn-deploy"
	RecordRelease = "record-release"
)

func kinds() map[string]kind {
	const (
		applies  = " environment cwd dryRun:boolean allowDataLoss:boolean"
		deletion = "never|owned-only|gated"
		cluster  = " context namespace stack"
		waits    = " namespace context environment intervalMs:number timeoutMs:number"
		stack    = "templatePath! stackName endpoint region capabilities:array parameters:object timeoutMs:number intervalMs:number prune:boolean" + applies
		group    = " location endpoint subscriptionId"
		template = "templatePath! resourceGroup parameters:object prune:boolean" + group + applies
		targets  = "target!:kubectl|cloudformation|arm"
	)
	return map[string]kind{
		"shellCmd":          {options: "cmd! cwd env:object", run: (*task).shell},
		"httpCheck":         {options: "url! method status:number contains retries:number intervalMs:number", run: (*task).httpCheck},
		"chantBuild":        {options: "path! script env:object environment output", run: (*task).build},
		"policyGate":        {options: "path env", run: (*task).policyGate},
		"lifecycleSnapshot": {options: "env! path", run: (*task).snapshot},
		"lifecycleDiff":     {options: "env! path live:boolean", run: (*task).diff},
		"reconcilePr":       {options: "env! path mode:pull-request|issue|report owned:boolean", run: (*task).reconcile},
		"compensateApply":   {options: targets + " env! path command", run: (*task).compensate},
		"waitForStack":      {options: "name!" + waits, run: (*task).waitForStack},
		"waitForReady":      {options: "kind! name! group spec:object" + waits, run: (*task).waitForReady},
		"chantTeardown":     {options: "path! environment allowDataLoss:boolean", plan: (*task).planTeardown},
		"nativeApply":       {options: targets + " env! path output deleteMode:" + deletion + " forceConflicts:boolean allowDataLoss:boolean", plan: (*task).planNative},
		"kubectlApply":      {options: "manifest! fieldManager force:boolean deleteMode:" + deletion + cluster + applies, plan: (*task).planKubectlApply},
		"kubectlDelete":     {options: "manifest!" + cluster + applies, plan: (*task).planKubectlDelete},
		"awsApply":          {options: stack, plan: (*task).planAWSApply},
		"awsDelete":         {options: stack, plan: (*task).planAWSDelete},
		"s3Sync":            {options: "folder! bucket bucketOutput prefix cacheControl delete:never|owned-only region profile endpoint environment cwd dryRun:boolean", run: (*task).s3Sync},
		"azApply":           {options: template, plan: (*task).planAzApply},
		"azDelete":          {options: template, plan: (*task).planAzDelete},
		"azGroupEnsure":     {options: "resourceGroup!" + group + applies, plan: (*task).planGroupEnsure},
		"azGroupDelete":     {options: "resourceGroup!" + group + applies, plan: (*task).planGroupDelete},

		"shell":       {options: "cmd! reason cwd env:object noRollback", run: (*task).shell},
		KubectlApply:  {options: "manifest! delete:never|owned-only force:boolean noRollback" + cluster + applies, plan: (*task).planKubectlApply},
		CfnDeploy:     {options: "template! stack region inputs:object imageRef onReplace:block|allow previewChangeset:boolean stageGsi:boolean noRollback" + applies, plan: (*task).planCfnDeploy},
		RecordRelease: {options: "component! digests:array", run: (*task).recordRelease},
	}
}

// Prepare refuses an Op that has a step or an option that cantor lacks, and tells its steps about each other.
func (r *Runner) Prepare(o *op.Op) error {
	var problems source.Diagnostics
	all := slices.DeleteFunc(o.Root.All(), func(s *op.Step) bool { return s.Kind != op.Activity })
	for _, s := range all {
		k, known := kinds()[s.Name]
		if !known {
			problems.Errorf(s.Span, "cantor has no step %s, so nothing was run", s.Name).
				WithHint(strings.TrimPrefix(source.DidYouMean(s.Name, maps.Keys(kinds()))+" A shell step can run any program.", " "))
			continue
		}
		s.Applies = k.plan != nil
		problems = append(problems, checkOptions(s, k.options)...)
		if env := s.Args.Get("env").Str(); s.Name == "nativeApply" && r.Options.Env != "" && env != r.Options.Env {
			problems.Errorf(s.Span, "%s applies to the environment %s, but --env names %s", o.Name, env, r.Options.Env)
		}
	}
	if err := problems.Sorted().Err(); err != nil {
		return err
	}
	link(all)
	// The gate of an ApplyOp shows its plan, which need not be shown twice.
	for i, s := range o.Root.Steps {
		rest := o.Root.Steps[i+1:]
		isBeforeGate := len(rest) > 1 && len(rest[0].Steps) == 1 && rest[0].Steps[0].Kind == op.Gate
		if isBeforeGate && holdsOnly(s, "lifecycleDiff") && holdsOnly(rest[1], "nativeApply") {
			s.Steps[0].Args.Object().Set("quiet", value.Bool(true))
		}
	}
	return nil
}

func holdsOnly(phase *op.Step, name string) bool {
	return len(phase.Steps) == 1 && phase.Steps[0].Kind == op.Activity && phase.Steps[0].Name == name
}

func checkOptions(s *op.Step, options string) (problems source.Diagnostics) {
	types := map[string]string{}
	for option := range strings.FieldsSeq(options) {
		name, typ, _ := strings.Cut(option, ":")
		name, required := strings.CutSuffix(name, "!")
		v := s.Args.Get(name)
		isBlank := v.Kind() == value.KindString && v.Str() == ""
		if required && (v.Nullish() || isBlank) {
			problems.Errorf(s.Span, "the step %s needs %s", s.Name, name)
		}
		types[name] = typ
	}
	for _, f := range s.Args.Fields() {
		typ, known := types[f.Key]
		if typ == "" {
			typ = value.KindString.String()
		}
		switch words := strings.Split(typ, "|"); {
		case !known:
			problems.Errorf(s.Span, "the step %s has no option %s", s.Name, f.Key).WithHint(source.DidYouMean(f.Key, maps.Keys(types)))
		case f.Value.Nullish() || isWire(f.Value):
		case len(words) > 1 && !slices.Contains(words, f.Value.Str()):
			problems.Errorf(s.Span, "cantor has no %s %s for the step %s: it has %s", f.Key, f.Value.JSON(), s.Name, strings.Join(words, ", "))
		case len(words) == 1 && f.Value.Kind().String() != typ:
			problems.Errorf(s.Span, "%s of the step %s must be of type %s, not %s", f.Key, s.Name, typ, entity.Describe(f.Value))
		}
	}
	if manager := s.Args.Get("fieldManager").Str(); manager != "" && !strings.HasPrefix(manager, managerPrefix) {
		problems.Errorf(s.Span, "the field manager proves what is ours, so it must be %s<stack>", managerPrefix).WithHint("use the option stack")
	}
	if s.Args.Get("stageGsi").True() {
		problems.Errorf(s.Span, "cantor does not stage changes of indexes: leave stageGsi out, and change one index at a time")
	}
	return problems
}

// link lets the steps after a build work on the project that it built, and has
// the build write the files that they read.
func link(steps []*op.Step) {
	var built *op.Step
	for _, s := range steps {
		if s.Args.Object() == nil {
			s.Args = value.Record()
		}
		fill := func(s *op.Step, key string, v value.Value) {
			if !s.Args.Get(key).Defined() && v.Defined() {
				s.Args.Object().Set(key, v)
			}
		}
		switch {
		case s.Name == "chantBuild":
			built = s
		case built == nil:
		case s.Name == "nativeApply":
			fill(built, "environment", s.Args.Get("env"))
			fill(built, "output", s.Args.Get("output"))
			fill(built, "lexicon", value.String(lexiconOf(s.Args.Get("target").Str())))
			if !built.Args.Get("script").Defined() {
				fill(s, "path", built.Args.Get("path"))
			}
		case s.Name == "lifecycleDiff" || s.Name == "compensateApply":
			fill(s, "path", built.Args.Get("path"))
		case s.Name == "kubectlApply":
			fill(built, "environment", s.Args.Get("environment"))
			fill(built, "k8s", s.Args.Get("manifest"))
		case s.Name == "awsApply":
			fill(built, "aws", s.Args.Get("templatePath"))
		case s.Name == "azApply":
			fill(built, "azure", s.Args.Get("templatePath"))
		}
	}
}

func lexiconOf(target string) string {
	return map[string]string{"kubectl": "k8s", "cloudformation": "aws", "arm": "azure"}[target]
}
