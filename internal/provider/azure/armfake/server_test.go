package armfake_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/fake"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"

	"github.com/cantor-iac/cantor/internal/provider/azure/armfake"
)

const version = "2024-05-01"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func finish[T any](ctx context.Context, p *runtime.Poller[T]) (T, error) {
	return p.PollUntilDone(ctx, &runtime.PollUntilDoneOptions{Frequency: time.Millisecond})
}

// official returns a server with the group g, and Microsoft's own client for it.
func official(t *testing.T, settings armfake.Settings) (*armfake.Server, *armresources.ClientFactory) {
	s := armfake.Start()
	t.Cleanup(s.Close)
	clients := must(armresources.NewClientFactory(armfake.Subscription, &fake.TokenCredential{}, &arm.ClientOptions{ClientOptions: policy.ClientOptions{
		InsecureAllowCredentialWithHTTP: true,
		Cloud:                           cloud.Configuration{Services: map[cloud.ServiceName]cloud.ServiceConfiguration{cloud.ResourceManager: {Endpoint: s.URL, Audience: s.URL}}},
	}}))
	must(clients.NewResourceGroupsClient().CreateOrUpdate(t.Context(), "g", armresources.ResourceGroup{Location: new("westeurope")}, nil))
	s.Configure(func(into *armfake.Settings) { *into = settings })
	return s, clients
}

func tableID(name string) string {
	return armfake.GroupID("g") + "/providers/Microsoft.Network/routeTables/" + name
}

func TestLifecycleInEveryStyle(t *testing.T) {
	for _, style := range []armfake.Style{armfake.Immediate, armfake.AsyncOperation, armfake.Location, armfake.ProvisioningState} {
		s, clients := official(t, armfake.Settings{Style: style})
		ctx, c := t.Context(), clients.NewClient()
		put := func(tags map[string]*string) error {
			_, err := finish(ctx, must(c.BeginCreateOrUpdateByID(ctx, tableID("a"), version, armresources.GenericResource{Location: new("westeurope"), Tags: tags}, nil)))
			return err
		}
		if err := errors.Join(put(map[string]*string{"a": new("b")}), put(nil)); err != nil {
			t.Fatalf("style %q: %v", style, err)
		}
		if got := must(c.GetByID(ctx, tableID("A"), version, nil)); len(got.Tags) > 0 || *got.Name != "a" {
			t.Errorf("style %q: got %s with tags %v; want a without any", style, *got.Name, got.Tags)
		}
		s.Inject(armfake.Fault{Method: http.MethodPut, Code: "Broken", Times: 1})
		if put(nil) == nil {
			t.Errorf("style %q: a failed operation passed", style)
		}
		must(finish(ctx, must(c.BeginDeleteByID(ctx, tableID("a"), version, nil))))
		_, err := c.GetByID(ctx, tableID("a"), version, nil)
		if e, ok := errors.AsType[*azcore.ResponseError](err); !ok || e.ErrorCode != "ResourceNotFound" {
			t.Errorf("style %q: after the delete, got %v", style, err)
		}
	}
}

func TestPagingAndThrottling(t *testing.T) {
	s, clients := official(t, armfake.Settings{PageSize: 2, EmptyPages: true, Versions: map[string][]string{"A.B/c": {version}}})
	for i := range 5 {
		s.Put(tableID(fmt.Sprint(i)), armfake.Object{"location": "westeurope"})
	}
	s.Inject(armfake.Fault{Status: http.StatusTooManyRequests, RetryAfter: 1, Times: 1})
	var sizes []int
	for pager := clients.NewClient().NewListByResourceGroupPager("G", nil); pager.More(); {
		sizes = append(sizes, len(must(pager.NextPage(t.Context())).Value))
	}
	if fmt.Sprint(sizes) != "[0 2 0 2 0 1]" {
		t.Errorf("pages have the sizes %v", sizes)
	}
	if got := must(clients.NewProvidersClient().Get(t.Context(), "a.b", nil)); *got.ResourceTypes[0].APIVersions[0] != version {
		t.Error("the provider's metadata lacks its version")
	}
}
