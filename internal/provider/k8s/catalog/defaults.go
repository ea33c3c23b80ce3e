package catalog

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/imageref"
)

// IsDefault reports whether the field key of parent, a live object of type t,
// holds what the server would fill in if it were left out.
func IsDefault(t *schema.Type, parent value.Value, key string) bool {
	field := t.Field(key)
	v := parent.Get(key)
	if field == nil {
		return false
	}
	switch t.Name + "." + key {
	case "Container.imagePullPolicy", "EphemeralContainer.imagePullPolicy":
		return v.Str() == defaultPullPolicy(parent.Get("image").Str())
	case "ServicePort.targetPort":
		return value.Equal(v, parent.Get("port"))
	case "PodSpec.serviceAccount":
		return value.Equal(v, parent.Get("serviceAccountName"))
	case "Subject.apiGroup":
		return v.Str() == "rbac.authorization.k8s.io"
	case "NetworkPolicySpec.policyTypes":
		if parent.Get("egress").Empty() {
			return v.JSON() == `["Ingress"]`
		}
		return v.JSON() == `["Ingress","Egress"]`
	case "CustomResourceDefinitionNames.listKind":
		return v.Str() == parent.Get("kind").Str()+"List"
	case "CustomResourceDefinitionNames.singular":
		return v.Str() == strings.ToLower(parent.Get("kind").Str())
	}
	return field.Default.Defined() && value.Equal(field.Default, v)
}

func defaultPullPolicy(image string) string {
	parts := imageref.Split(image)
	latestImplied := parts.Tag == "" && parts.Digest == ""
	if parts.Tag == "latest" || latestImplied {
		return "Always"
	}
	return "IfNotPresent"
}
