package live

import (
	"context"
	"slices"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

// A run is a Job that something waits for, or that is a hook. It is done once for each version
// of its spec. While it exists it speaks for itself; once its time to live has removed it, the
// stack's record says which version has completed.

// isInstall reports whether the objects of a release are being deployed for the first time.
func (s *session) isInstall(release []*target) bool {
	if slices.Contains(s.record.Installing, release[0].Release) {
		return true // an earlier apply began it, and was cut short
	}
	ordinary := filter(release, func(t *target) bool { return t.placement.Hook == "" && t.stage() != stageContainers })
	mayExist := func(t *target) bool { return t.live.Defined() || t.readErr != nil }
	return !slices.ContainsFunc(ordinary, mayExist) && (len(ordinary) > 0 || !s.record.live.Defined())
}

// skipHooksNotDue leaves out the runs that belong to the other event: an install's on an upgrade, or the reverse.
func (s *session) skipHooksNotDue(release []*target, installs bool) {
	for _, t := range release {
		if !t.runsOnce || t.placement.IsNeverApplied() || t.placement.Install == t.placement.Upgrade {
			continue
		}
		if installs && !slices.Contains(s.record.installs, t.Release) {
			s.record.installs = append(s.record.installs, t.Release)
		}
		switch {
		case t.phase(installs) != relate.Skipped, t.entry.Action == plan.Unobserved:
		case installs:
			t.entry.LeaveOut("it is a " + t.placement.Hook + " hook, and this is the install")
			// There is nothing to upgrade to until its spec changes.
			s.record.spared = append(s.record.spared, t)
		default:
			t.entry.LeaveOut("it is a " + t.placement.Hook + " hook, and its release is installed")
		}
	}
}

// replaceIfNewRun makes j a replacement if source has changed the spec of a run, even where the server would take an update.
func (s *session) replaceIfNewRun(ctx context.Context, j *verdict) {
	if !j.view.runsOnce {
		return
	}
	var edited []string
	for _, f := range j.Fields {
		if changesSpec(f) && f.Cause != plan.CauseLive {
			edited = append(edited, f.Path.Positional())
		}
	}
	s.planReplacing(ctx, j, edited)
}

// settleRun corrects the entry of a run by what has already happened to this version of it.
func (s *session) settleRun(t *target) {
	e := t.entry
	if !t.runsOnce || e.Action == plan.Unobserved || e.Action == plan.Replace {
		return
	}
	isRecorded := s.record.Runs[e.ID] == t.version
	if e.Action == plan.Create {
		switch {
		case s.record.err != nil:
			e.Unread(reasonFor(s.record.err), "it is not there, and the record of whether it has run could not be read: "+s.record.err.Error())
		case isRecorded:
			e.Action = plan.Noop
			e.Ownership = plan.Owned
			e.Fields = nil
			t.hasRun = true
		}
		return
	}
	if _, _, err := readiness(t.live); err != nil {
		reject(e, "", "it has failed ("+err.Error()+"); it runs again once its spec changes, or it is deleted")
	} else if !isRecorded && s.keepsRecord() {
		e.Refresh = true // an apply was cut short before it could record the end
	}
}

// specVersion identifies the spec of a run.
func (t *target) specVersion() string {
	return plan.Hash(t.secrets.HideDeclared(t.Body.Get("spec")).Canonical())
}
