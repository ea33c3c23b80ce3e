package armclient

import (
	"context"
	"encoding/base64"
	"net/url"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

type claims string

func (c claims) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: "header." + base64.RawURLEncoding.EncodeToString([]byte(c)) + ".signature"}, nil
}

func TestPrincipalComesFromTheToken(t *testing.T) {
	for token, want := range map[claims]string{
		`{"oid": "o", "tid": "t", "upn": "a@example.com"}`: `{"objectId":"o","tenantId":"t","userPrincipalName":"a@example.com"}`,
		`{"oid": "o", "tid": "t"}`:                         `{"objectId":"o","tenantId":"t","userPrincipalName":""}`,
		`opaque`:                                           "the access token names no principal",
	} {
		who, err := connect(&url.URL{Scheme: "https", Host: "localhost"}, token, "").Principal(t.Context())
		got := who.Canonical()
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", token, got, want)
		}
	}
}
