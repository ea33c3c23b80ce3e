package azure

import (
	"fmt"
	"math"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// access names the intrinsic that reads a member of another: ListKeys(…).keys[0].
const access = "property access"

func intrinsic(name string, args ...value.Value) value.Value {
	in := &entity.Intrinsic{Lexicon: Name, Name: name, Args: args}
	v := value.Value{Data: in}
	switch name {
	case access, rawExpression, "Reference", "ListKeys", "ResourceGroup", "Subscription":
		in.Member = func(member string, at source.Span) value.Value {
			return intrinsic(access, v, value.String(member)).From(value.Written(at))
		}
	}
	return v
}

func expressionExports() map[string]value.Value {
	const many = math.MaxInt
	all := map[string]value.Value{"Azure": value.Record()}
	for name, arity := range map[string][2]int{
		"ResourceId": {2, many}, "Reference": {1, 3}, "Concat": {1, many}, "UniqueString": {1, many}, "Format": {1, many},
		"If": {3, 3}, "ListKeys": {2, 3}, "ResourceGroup": {}, "Subscription": {},
	} {
		all[name] = entity.NewFunc(func(a entity.Args) (value.Value, error) {
			args := append([]value.Value(nil), a.Values...)
			for len(args) > arity[0] && arity[1] != many && !args[len(args)-1].Defined() {
				args = args[:len(args)-1]
			}
			if len(args) < arity[0] || len(args) > arity[1] {
				return value.Value{}, fmt.Errorf("%s cannot take %d arguments", name, len(args))
			}
			return intrinsic(name, args...), nil
		})
	}
	for _, c := range [][3]string{
		{"ResourceGroupName", "ResourceGroup", "name"}, {"ResourceGroupLocation", "ResourceGroup", "location"},
		{"ResourceGroupId", "ResourceGroup", "id"}, {"SubscriptionId", "Subscription", "subscriptionId"},
		{"TenantId", "Subscription", "tenantId"}, {"DeploymentName", "Deployment", "name"},
	} {
		all[c[0]] = intrinsic(access, intrinsic(c[1]), value.String(c[2]))
		all["Azure"].Object().Set(c[0], all[c[0]])
	}
	return all
}
