package armclient

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Principal returns who is signed in, as the template function deployer does. It is read from the claims of the token.
// https://learn.microsoft.com/entra/identity-platform/access-token-claims-reference
func (c *Client) Principal(ctx context.Context) (value.Value, error) {
	if c.credential == nil {
		return value.Value{}, errors.New("nobody signs in to a loopback endpoint")
	}
	token, err := signIn{c.credential}.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{c.endpoint.String() + "/.default"}})
	if err != nil {
		return value.Value{}, err
	}
	_, rest, _ := strings.Cut(token.Token, ".")
	payload, _, _ := strings.Cut(rest, ".")
	text, _ := base64.RawURLEncoding.DecodeString(payload) // what is no JWT has no claims
	claims, _ := value.DecodeJSON(text)
	if claims.Get("oid").Str() == "" {
		return value.Value{}, errors.New("the access token names no principal")
	}
	return value.Of(map[string]any{
		"objectId": claims.Get("oid").Str(), "tenantId": claims.Get("tid").Str(),
		"userPrincipalName": cmp.Or(claims.Get("upn").Str(), claims.Get("unique_name").Str()),
	}), nil
}
