package report

import "github.com/cantor-iac/cantor/internal/plan"

// A Result is the JSON of apply --json.
type Result struct {
	Version      string         `json:"apply"`
	DryRun       bool           `json:"dryRun,omitempty"`
	Applied      []applied      `json:"applied"`
	Pruned       []pruned       `json:"pruned"`
	NotAttempted []notAttempted `json:"notAttempted"`
	Failed       []failed       `json:"failed"`
	// Outputs are those of the deployed templates.
	Outputs map[string]string `json:"outputs,omitempty"`
	// Rollback tells, beside the outcomes, what --rollback-on-failure did about each write.
	Rollback *rollback `json:"rollback,omitempty"`
}

type rollback struct {
	Undone    []plan.Ref  `json:"undone"`
	NotUndone []notUndone `json:"notUndone"`
}

type notUndone struct {
	plan.Ref
	Detail string `json:"detail"`
}

func viewRollback(undoings []plan.Undoing) *rollback {
	if len(undoings) == 0 {
		return nil
	}
	view := &rollback{Undone: []plan.Ref{}, NotUndone: []notUndone{}}
	for _, u := range undoings {
		if u.Obstacle == "" {
			view.Undone = append(view.Undone, u.Ref)
		} else {
			view.NotUndone = append(view.NotUndone, notUndone{u.Ref, u.Obstacle})
		}
	}
	return view
}

// A subject is a resource, with its stack where the config has several.
type subject struct {
	plan.Ref
	Stack string `json:"stack,omitempty"`
}

type applied struct {
	subject
	Action plan.Status `json:"action"`
}

type pruned struct {
	subject
	Deleted bool `json:"deleted"`
}

type notAttempted struct {
	subject
	Reason plan.Reason `json:"reason"`
	Detail string      `json:"detail,omitempty"`
}

type failed struct {
	subject
	Error string `json:"error"`
}

// ViewResult sorts outcomes into the four lists.
func ViewResult(r *plan.Result) *Result {
	view := &Result{Version: "v1", DryRun: r.DryRun, Applied: []applied{}, Pruned: []pruned{}, NotAttempted: []notAttempted{}, Failed: []failed{}}
	view.Rollback = viewRollback(r.Undone)
	view.Outputs = r.Outputs
	for _, o := range r.Outcomes {
		who := subject{o.Ref, o.Stack}
		switch o.Status {
		case plan.Created, plan.Updated, plan.Unchanged:
			view.Applied = append(view.Applied, applied{who, o.Status})
		case plan.Deleted, plan.AlreadyGone, plan.Retained:
			view.Pruned = append(view.Pruned, pruned{who, o.Status == plan.Deleted})
		case plan.NotAttempted:
			view.NotAttempted = append(view.NotAttempted, notAttempted{who, o.Reason, o.Detail})
		default:
			view.Failed = append(view.Failed, failed{who, o.Detail})
		}
	}
	return view
}
