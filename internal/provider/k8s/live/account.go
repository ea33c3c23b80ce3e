package live

import (
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
)

// A pod's service account has two fields, and the server fills either from the
// other. So an apply that drops one, or changes only the older, does nothing.
const (
	accountName  = "serviceAccountName"
	accountAlias = "serviceAccount"
)

// accountTwin returns the path of the other field, if path is one of the two.
func (v *view) accountTwin(path value.Path) value.Path {
	last := len(path) - 1
	isEither := path.Last() == accountName || path.Last() == accountAlias
	if last < 1 || !isEither || path[last-1].Key != "spec" || !catalog.IsBuiltIn(v.write.APIVersion, v.write.Kind) {
		return nil
	}
	if path[last].Key == accountName {
		return path[:last].Key(accountAlias)
	}
	return path[:last].Key(accountName)
}

// echoesAccount reports whether path only repeats its twin, which is compared in its place.
func (v *view) echoesAccount(path value.Path) bool {
	twin := v.accountTwin(path)
	if twin == nil {
		return false
	}
	isAliasOfOwnedName := twin.Last() == accountName && len(v.locate(twin).claims) > 0
	return v.desired.At(twin).Defined() || isAliasOfOwnedName
}

// settleAccount writes into body the twin that would otherwise undo a change in fields.
func (v *view) settleAccount(body value.Value, fields []plan.Field) {
	for _, f := range fields {
		twin := v.accountTwin(f.Path)
		switch {
		case twin == nil || body.At(twin).Defined():
		case f.Kind == plan.Removed && v.locate(twin).roles()&^foreign == 0:
			body.Put(twin, value.String(""))
		case f.Kind == plan.Changed && (twin.Last() == accountName || f.Declared.Str() == ""):
			body.Put(twin, f.Declared)
		}
	}
}
