package workload_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/cantor-iac/cantor/workload"
)

func ExampleParse() {
	document, report := workload.Parse("workload.toml", []byte(`
name = "Orders"
tier = "private"
image = "orders:2@sha256:4f2a"
replicas = 2
restart_policy = "always"
resources = { memory_mb = 512, cpu_millis = 250 }
stop_policy = { signal = 15, grace_period = 4000 }
expose.mesh = { identity = "orders", ports = [8080, 8080] }
`))
	if !report.OK() {
		return
	}
	fmt.Println(document.Container.Image)
	for _, problem := range document.Shape().Errors {
		fmt.Println(problem.Position.Line, problem.Path)
	}
	// Output:
	// docker.io/library/orders:2@sha256:4f2a
	// 2 name
	// 9 expose.mesh.ports[1]
}

func ExampleMeshLookup_Resolve() {
	peers := workload.Peers{{Identity: "stock.eu", Ports: []workload.Port{
		{Name: new("grpc"), Number: new(uint16(7000))},
		{Name: new("admin"), Number: new(uint16(7001))},
	}}}
	url, _ := workload.MeshLookup{Identity: "stock.eu", Want: workload.WantURL, PortName: new("grpc")}.Resolve(context.Background(), peers)
	fmt.Println(url)

	_, err := workload.MeshLookup{Identity: "stock.eu", Want: workload.WantPort}.Resolve(context.Background(), peers)
	fmt.Println(errors.Is(err, workload.ErrAmbiguousPort), err)
	// Output:
	// http://stock.eu:7000
	// true peer "stock.eu" has several ports and none is named http, so name one (it has admin, grpc)
}
